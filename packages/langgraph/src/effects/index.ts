import { watchParsing } from "./stand-in.ts";

/** One for each kind of effect. They are installed before the agent is imported. */
const INTERCEPTORS: (() => void | Promise<void>)[] = [];

export async function interceptEffects(): Promise<void> {
  watchParsing();
  for (const install of INTERCEPTORS) await install();
}
