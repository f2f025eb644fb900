/** The variable that marks an agent's process and the programs that it starts, so that the host can end them all. */
export const PROCESS_MARK = "TRUST_BOUNDARY_PROCESS";
