import type { CallCheck, ModelCall, ToolInfo } from "@trust-boundary/contract";
import { messageOf, toArgs } from "../core/to-json.ts";
import type { Method } from "../core/wrap.ts";
import { jsonSchemaOf, type Tool, toolNamed } from "./registry.ts";

let validator: { prototype: object; call: Method } | undefined;

export function useValidator(prototype: object, call: Method): void {
  validator ??= { prototype, call };
}

/** Puts arguments through a tool's schema with LangChain's own code, on a dummy tool that only hands them back. */
export async function parseArgs(tool: Tool, args: unknown): Promise<unknown> {
  if (!validator) return args;
  let parsed: unknown;
  const dummy = Object.assign(Object.create(validator.prototype), {
    schema: tool.schema,
    verboseParsingErrors: true,
    toJSON: () => ({}),
    _call: (value: unknown): string => {
      parsed = value;
      return "";
    },
  });
  await validator.call.call(dummy, args, {});
  return parsed;
}

/** The part of a parsing error that says what is wrong. */
export function schemaErrorText(error: unknown): string {
  const message = messageOf(error);
  const details = message.includes("✖") ? message.slice(message.indexOf("✖")) : message.replace(/^.*?Details: /s, "");
  return details.replace(/✖ /g, "").replace(/\s+/g, " ").trim();
}

/** Checks a call as soon as it is proposed, since a guard may stop it before it reaches the tool's schema. */
export async function checkCall({ id, tool: name, args }: ModelCall, boundTools: ToolInfo[]): Promise<CallCheck> {
  const declared = boundTools.find((info) => info.name === name);
  const tool = toolNamed(name, declared) ?? { name, schema: structuredClone(declared?.schema ?? {}) };
  try {
    return { id, parsed: toArgs(await parseArgs(tool, structuredClone(args))), schema: jsonSchemaOf(tool.schema) };
  } catch (error) {
    return { id, invalid: schemaErrorText(error) };
  }
}
