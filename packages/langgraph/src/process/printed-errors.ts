// Errors that the agent prints and does not throw.
import { format } from "node:util";
import { currentScope } from "../core/scope.ts";
import { messageOf } from "../core/to-json.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "./channel.ts";

const MAX_LENGTH = 4000;

/** Libraries that validate the environment print what is wrong and throw a bare error. This joins the two. */
export async function withPrintedErrors<T>(load: () => Promise<T>): Promise<T> {
  const print = console.error;
  let printed = "";
  const record = (...args: unknown[]): void => {
    printed = `${printed}\n${format(...args)}`.slice(-MAX_LENGTH);
    print(...args);
  };
  console.error = record;
  try {
    return await load();
  } catch (error) {
    const isAboutVariables =
      error instanceof Error && /\b(env|environment|config|configuration)\b/i.test(error.message);
    throw isAboutVariables && printed !== "" ? new Error(error.message + printed, { cause: error.cause }) : error;
  } finally {
    if (console.error === record) console.error = print;
  }
}

/** An error that a node catches and prints is the likeliest reason why the rest of its code did not run. */
export function reportPrintedErrors(): void {
  for (const method of ["error", "warn", "log"]) {
    intercept(console, method, function (print, ...args) {
      const { node } = currentScope();
      const error = args.find((arg) => arg instanceof Error);
      if (node !== undefined && error) notify({ kind: "printed_error", node, message: messageOf(error) });
      return print.apply(this, args);
    });
  }
}
