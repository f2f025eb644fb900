export type * from "./generated/types.ts";
export type * from "./protocol.ts";
