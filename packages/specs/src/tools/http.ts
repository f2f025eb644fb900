import type { JsonObject } from "@trust-boundary/contract";
import { asText } from "@trust-boundary/evaluator";
import { type Endpoint, SLOT } from "./connection.ts";
import { type Handler, MAX_OUTPUT_BYTES } from "./handler.ts";
import { forModel, request, signalFor, textOf } from "./request.ts";

/** Fills the slots, and adds the other arguments to the query. Gives nothing if a value would leave its slot. */
export function addressFor(template: string, args: JsonObject): string | undefined {
  const slots = [...template.matchAll(SLOT)].map(([, name = ""]) => name);
  // The round trip replaces half of a surrogate pair, which cannot be encoded.
  const textFor = (name: string): string => Buffer.from(asText(args[name])).toString();
  if (slots.some((name) => /^\.{0,2}$/.test(textFor(name)))) return undefined;
  const url = new URL(template.replace(SLOT, (_, name: string) => encodeURIComponent(textFor(name))));
  // What the spec put in the query is not the model's to change.
  const free = Object.keys(args).filter((name) => !slots.includes(name) && !url.searchParams.has(name));
  for (const name of free) for (const value of [args[name]].flat()) url.searchParams.append(name, asText(value));
  return url.href;
}

export function httpGet(endpoint: Endpoint): Handler {
  return async (args, { leftMs }) => {
    const url = addressFor(endpoint.url, args);
    if (url === undefined) return { error: 'An argument that is part of the address cannot be empty, "." or "..".' };
    const response = await request({ ...endpoint, url }, { signal: signalFor(leftMs) });
    const text = forModel(await textOf(response, 2 * MAX_OUTPUT_BYTES), endpoint);
    return response.ok ? { output: text } : { error: `The server answered ${response.status}. ${text}`.trim() };
  };
}
