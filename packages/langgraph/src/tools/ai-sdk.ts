// Puts the host between the AI SDK and its tools, which the SDK runs by itself inside `generateText` and `streamText`.
// Its agent classes call those two. A tool has no name until it is given to one of them.
import { onLibrary } from "../core/libraries.ts";
import type { Method } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { loadSettings } from "../process/settings.ts";
import { execute } from "./execute.ts";
import { describeTool, registerTool, rememberBody, type Tool } from "./registry.ts";

interface SdkTool {
  description?: unknown;
  inputSchema?: unknown;
  /** The schema, up to version 4. */
  parameters?: unknown;
  execute?: (input: unknown, options?: { toolCallId?: string }) => unknown;
}

const standIns = new WeakSet<object>();

/** A zod schema as it is, and the JSON Schema in one of the SDK's own wrappers. */
function schemaOf({ inputSchema, parameters }: SdkTool): unknown {
  const given = inputSchema ?? parameters;
  const schema = typeof given === "function" && !("~standard" in given) ? given() : given;
  return schema?.jsonSchema ?? schema;
}

/** A body may yield results as it goes, and the last is the one that the model gets. */
async function finalResult(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (const part of result as AsyncIterable<unknown>) last = part;
  return last;
}

function standInForTool(name: string, given: SdkTool): SdkTool {
  const body = given?.execute;
  if (typeof body !== "function" || standIns.has(body)) return given;
  const description = typeof given.description === "string" ? given.description : "";
  const tool: Tool = { name, description, schema: schemaOf(given) };
  rememberBody(tool, body);
  registerTool(tool);
  notify({ kind: "made", tools: [describeTool(tool)] });
  const standIn: SdkTool["execute"] = (args, options) =>
    execute({
      tool,
      entry: "execute",
      args,
      id: options?.toolCallId,
      body: () => finalResult(body.call(given, args, options)),
      toResult: (value) => value,
    });
  standIns.add(standIn);
  return { ...given, execute: standIn };
}

function withStandIns(call: Method): Method {
  return (given, ...rest) => {
    const options = given as { tools?: Record<string, SdkTool> } | undefined;
    if (!options?.tools || loadSettings().realModels) return call(given, ...rest);
    const tools = Object.entries(options.tools).map(([name, tool]) => [name, standInForTool(name, tool)]);
    return call({ ...options, tools: Object.fromEntries(tools) }, ...rest);
  };
}

export function standInForAiSdkTools(): void {
  onLibrary("ai", (names) =>
    Object.fromEntries(Object.entries(names).map(([name, call]) => [name, call && withStandIns(call as Method)])),
  );
}
