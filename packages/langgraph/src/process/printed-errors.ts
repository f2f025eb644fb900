import { format } from "node:util";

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
