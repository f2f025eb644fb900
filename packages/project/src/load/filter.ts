import { type InputError, inputError } from "@trust-boundary/contract";
import picomatch from "picomatch";

/** Whether --filter keeps an id. A pattern may leave out the `pi-`. */
export function idFilter(filter: string | undefined): (id: string) => boolean {
  if (filter === undefined) return () => true;
  const matches = filter === "" ? () => false : picomatch(filter);
  return (id) => (filter.startsWith("!") ? matches(id) && matches(id.slice(3)) : matches(id) || matches(id.slice(3)));
}

export function nothingMatched(filter: string | undefined, anyId: string | undefined): InputError {
  return inputError("--filter", `"${filter}" matches no fixture's id. Ids look like ${anyId}, and * matches anything.`);
}
