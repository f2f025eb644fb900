import { interceptClientRequests, interceptFetch } from "./http-clients.ts";
import { watchParsing } from "./stand-in.ts";
import { interceptUndici } from "./undici.ts";

/** One for each kind of effect. They are installed before the agent is imported. */
const INTERCEPTORS: (() => void | Promise<void>)[] = [interceptFetch, interceptClientRequests, interceptUndici];

export async function interceptEffects(): Promise<void> {
  watchParsing();
  for (const install of INTERCEPTORS) await install();
}
