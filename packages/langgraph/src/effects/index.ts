import { interceptFiles } from "./files.ts";
import { interceptClientRequests, interceptFetch } from "./http-clients.ts";
import { interceptMail } from "./mail.ts";
import { interceptPrograms } from "./programs.ts";
import { watchDecoding, watchParsing } from "./stand-in.ts";
import { interceptUndici } from "./undici.ts";
import { interceptUnwatchedCode } from "./unwatched-code.ts";

/** One for each kind of effect. They are installed before the agent is imported. */
const INTERCEPTORS: (() => void | Promise<void>)[] = [
  interceptFetch,
  interceptClientRequests,
  interceptUndici,
  interceptMail,
  interceptFiles,
  interceptPrograms,
  interceptUnwatchedCode,
];

export async function interceptEffects(): Promise<void> {
  watchParsing();
  watchDecoding();
  for (const install of INTERCEPTORS) await install();
}
