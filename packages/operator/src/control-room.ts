// The Control Room's HTML. It is the same for every task, and its script asks the server for all that it shows.
import * as bundle from "./generated/page.ts";
import { type InlinePage, inlinePage } from "./http/inline-page.ts";

export const CONTROL_ROOM: InlinePage = inlinePage({
  title: "Control Room",
  noscript: "The Control Room needs its script. The command trust-boundary operator does not.",
  bundle,
});
