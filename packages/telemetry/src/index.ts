export { type JoinOptions, joinRun } from "./join/join.ts";
export { readEvents } from "./read/events.ts";
export { Tally } from "./tally.ts";
