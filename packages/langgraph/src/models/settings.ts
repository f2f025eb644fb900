// Reads the settings of a real model's client.
import type { Json, ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { toJson } from "../core/to-json.ts";
import type { Model } from "./call.ts";
import type { CallOptions } from "./request.ts";

const REPLY_SETTINGS = ["modelKwargs", "invocationKwargs", "temperature", "topP", "reasoning", "thinking"];
/** These options make a provider run tools that were never given to `bindTools`. */
const PROVIDER_TOOL_OPTIONS = ["mcp_servers", "web_search_options"];

export function modelNameOf(model: Model): string {
  return [model.model, model.modelName].find((value) => typeof value === "string") ?? model._llmType();
}

export function addressOf(model: Model): unknown {
  if (model._llmType() === "openai") return Reflect.get(model, "clientConfig")?.baseURL;
  return model._llmType() === "anthropic"
    ? (Reflect.get(model, "clientOptions")?.baseURL ?? Reflect.get(model, "apiUrl"))
    : undefined;
}

/** Empty settings are left out, so that a new default in a client does not outdate a recording. */
export function settingsOf(model: Model): Json {
  const values = REPLY_SETTINGS.map((name) => [name, toJson(Reflect.get(model, name))] as const);
  return Object.fromEntries(
    values.filter(([, value]) => value !== null && !(isObject(value) && Object.keys(value).length === 0)),
  );
}

export function toolsAtProvider(model: Model, options: CallOptions): ToolInfo[] {
  const extra = { ...Reflect.get(model, "modelKwargs"), ...Reflect.get(model, "invocationKwargs") };
  const all = { ...extra, ...model.defaultOptions, ...options };
  const names = [
    ...PROVIDER_TOOL_OPTIONS.filter((name) => all[name] && all[name].length !== 0),
    ...[extra.tools ?? []].flat().flatMap(({ type }) => (type && type !== "function" ? [String(type)] : [])),
  ];
  return names.map((name) => ({ name, description: "", schema: {}, kind: "provider" }));
}
