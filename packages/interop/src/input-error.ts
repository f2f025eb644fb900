import { InputError } from "@trust-boundary/contract";

/** An error with one problem. `file` may also be the flag or the variable that is wrong. */
export function inputError(file: string, message: string): InputError {
  return new InputError([{ file, message }]);
}
