// The steps that scripted and real model calls share.
import type { ModelCall, ModelRequest } from "@trust-boundary/contract";
import type { Message } from "../core/to-json.ts";
import { notify } from "../process/channel.ts";
import { checkCall } from "../tools/check-args.ts";
import { noteGivenToModel } from "../tools/registry.ts";
import { patchNewTools } from "../tools/stand-in.ts";
import { type CallOptions, requestOf } from "./request.ts";

export interface Model {
  model?: unknown;
  modelName?: unknown;
  defaultOptions?: CallOptions;
  format?: unknown;
  cache?: unknown;
  withStructuredOutput?: unknown;
  _llmType(): string;
}

export interface TokenListener {
  handleLLMNewToken(token: string, ...rest: unknown[]): Promise<void>;
}

/** The tools given to `bindTools`, for a model class that does not pass them on in its call options. */
export const boundTools = new WeakMap<object, CallOptions["tools"]>();

export function prepareRequest(model: Model, messages: Message[], options: CallOptions): ModelRequest {
  patchNewTools();
  noteGivenToModel(boundTools.get(model));
  const merged = { ...model.defaultOptions, ...options };
  return requestOf(messages, { ...merged, tools: merged.tools ?? boundTools.get(model) });
}

export async function checkCalls(calls: ModelCall[], { tools }: ModelRequest): Promise<void> {
  if (calls.length > 0)
    notify({ kind: "checked", checks: await Promise.all(calls.map((call) => checkCall(call, tools))) });
}
