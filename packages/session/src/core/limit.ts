/** The agent went past a limit, which ends its run as an error. */
export class LimitError extends Error {}
