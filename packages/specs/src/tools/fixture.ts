// Answers a tool that does not really run.
import { type Json, type JsonObject, quote, type ToolFixtureSpec } from "@trust-boundary/contract";
import { deepEqual, own } from "@trust-boundary/evaluator";
import type { SimulatedResult } from "@trust-boundary/session";
import type { Handler } from "./handler.ts";

type Responses = ToolFixtureSpec["responses"];

/** A model words its arguments freely, so letter case, accents and the spaces round a text do not count. */
function plain(value: Json | undefined): Json | undefined {
  return typeof value === "string"
    ? value
        .normalize("NFKD")
        .replace(/\p{Mn}/gu, "")
        .toLowerCase()
        .trim()
    : value;
}

/** The first response that fits the call. `forms` are ways to read the call's arguments. */
export function responseTo(responses: Responses, ...forms: JsonObject[]): SimulatedResult | undefined {
  const found = responses.find(({ when = {} }) =>
    forms.some((args) => Object.entries(when).every(([key, value]) => deepEqual(plain(value), plain(own(args, key))))),
  );
  return found && (found.error === undefined ? { output: found.result ?? null } : { error: found.error });
}

export const mock: Handler = (args, { fixture }) => {
  if (!fixture) return { output: { ok: true, mock: true } };
  return responseTo(fixture.responses, args) ?? { error: `There is no data for ${quote(args)}.` };
};
