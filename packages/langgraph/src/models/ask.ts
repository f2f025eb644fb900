import type { ModelReply, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import { askHost } from "../process/channel.ts";

/** The host keeps no more than this. */
const MAX_LISTS = 100;

/** The lists of tools that the host has been sent, by their JSON. */
const sent = new Map<string, number>();
const jsonOf = new WeakMap<object, string>();

function keyOf({ schema, ...rest }: ToolInfo): string {
  if (!jsonOf.has(schema)) jsonOf.set(schema, JSON.stringify(schema));
  return JSON.stringify(rest) + jsonOf.get(schema);
}

/** Asks the host for a model's reply. The tools' schemas are most of a request, so each list of them is sent only once. */
export function askModel(request: ModelRequest): Promise<ModelReply> {
  const key = request.tools.map(keyOf).join();
  const known = sent.get(key);
  if (known !== undefined) return askHost("model", { ...request, tools: [], sameToolsAs: known });
  if (sent.size === MAX_LISTS) return askHost("model", request);
  sent.set(key, sent.size);
  return askHost("model", { ...request, toolsId: sent.get(key) });
}
