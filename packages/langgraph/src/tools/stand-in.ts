// Puts the host between every tool and its body. Callbacks would miss calls, so the tools themselves are altered.
import type { Json } from "@trust-boundary/contract";
import { classIn, copyBehind, type Exports } from "../core/copies.ts";
import { scope, within } from "../core/scope.ts";
import { toArgs } from "../core/to-json.ts";
import { type Class, type Method, onConstruct, wrap } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { execute } from "./execute.ts";
import { parseArgs, schemaComplaint, useValidator } from "./parse.ts";
import { describeTool, register, rememberBody, type Tool } from "./registry.ts";

interface ToolCall {
  type: "tool_call";
  id?: string;
  args: unknown;
}

const armed = new WeakSet<Tool>();
/** Methods that cannot reach a body unseen: the stand-ins, and LangChain's own that lead to one. */
const safe = new WeakSet<object>();
const fresh: Tool[] = [];

function isToolCall(input: unknown): input is ToolCall {
  return (input as ToolCall | undefined)?.type === "tool_call";
}

function idOf(input: unknown, config: unknown): string | undefined {
  return isToolCall(input) ? input.id : (config as { toolCall?: ToolCall } | undefined)?.toolCall?.id;
}

function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function reportInvalid(tool: Tool, args: unknown, error: unknown, call?: string): void {
  notify({ kind: "invalid_call", tool: tool.name, args: toArgs(args), message: schemaComplaint(error), call });
}

/** For a tool whose `invoke` or `call` is itself the body. */
function standInForEntry(entry: "invoke" | "call", method: Method<Tool>): Method<Tool> {
  return async function (input, config) {
    const raw = isToolCall(input) ? input.args : input;
    const id = idOf(input, config);
    // LangChain's `invoke` has unwrapped a model's call by the time that it reaches `call`.
    const fromModel = isToolCall(input) || (entry === "call" && id !== undefined);
    const args = !fromModel
      ? input
      : await parseArgs(this, raw).catch((error: unknown) => {
          reportInvalid(this, raw, error, id);
          throw error;
        });
    // `ToolNode` wraps what a runnable returns, but an overridden `invoke` is expected to give the message itself.
    const copy = "bound" in this ? undefined : copyBehind(this);
    const shape = (value: Json): unknown =>
      copy && id
        ? new (classIn(copy, "ToolMessage"))({ content: asText(value), tool_call_id: id, name: this.name })
        : value;
    return execute({
      tool: this,
      entry,
      args,
      raw: toArgs(raw),
      id,
      body: () => method.call(this, input, config),
      shape,
    });
  };
}

function standInForBody(tool: Tool, entry: "_call" | "func", body: Method<Tool>): Method<Tool> {
  return function (args, ...rest) {
    const { call, real } = scope();
    const run = (): unknown => body.call(this ?? tool, args, ...rest);
    // A real `_call` is on its way to its own `func`.
    if (entry === "func" && real?.tool === tool && real.entry === "_call") return run();
    const mine = call?.tool === (this ?? tool) ? call : undefined;
    if (mine) mine.reached = true;
    const shape = (value: Json): unknown =>
      tool.responseFormat === "content_and_artifact" ? [asText(value), value] : value;
    return execute({ tool, entry, args, raw: mine?.raw, id: mine?.id, body: run, shape });
  };
}

function cover(tool: Tool, ...entries: ("invoke" | "call" | "_call" | "func")[]): void {
  for (const entry of entries) {
    if (safe.has(Reflect.get(tool, entry))) continue;
    wrap<Tool>(tool, entry, (method) => {
      if (entry === ("func" in tool ? "func" : "_call")) rememberBody(tool, method);
      const standIn =
        entry === "invoke" || entry === "call" ? standInForEntry(entry, method) : standInForBody(tool, entry, method);
      safe.add(standIn);
      return standIn;
    });
  }
}

function arm(tool: Tool): void {
  if (armed.has(tool)) return;
  armed.add(tool);
  register(tool);
  cover(tool, "invoke", "call", "_call", "func");
}

/** Arms the tools that were made since the last time. A constructor is too early, as their fields are not yet set. */
export function armNewTools(): void {
  const tools = fresh.splice(0).filter(({ name }) => typeof name === "string");
  for (const tool of tools) arm(tool);
  if (tools.length > 0) notify({ kind: "made", tools: tools.map(describeTool) });
}

function noticeTool(tool: Tool): void {
  // It may be called before it is armed, and a subclass's own methods need not pass through LangChain's.
  cover(tool, "invoke", "call");
  if (fresh.push(tool) === 1) queueMicrotask(armNewTools);
}

/** Covers `func` as soon as it is set, since the agent's next statement may call it or keep it. */
function coveringFunc(target: Class<Tool>): Class<Tool> {
  return new Proxy(target, {
    construct(...args) {
      const tool: Tool = Reflect.construct(...args);
      cover(tool, "func");
      return tool;
    },
  });
}

export function standInForTools(exports: Exports): Exports {
  const StructuredTool = classIn<Tool>({ exports }, "StructuredTool");
  onConstruct(StructuredTool, noticeTool);
  wrap<Tool>(StructuredTool.prototype, "call", (call) => {
    useValidator(StructuredTool.prototype, call as Method);
    return async function (input, config, ...rest) {
      arm(this);
      const passing = {
        tool: this,
        raw: toArgs(isToolCall(input) ? input.args : input),
        id: idOf(input, config),
        reached: false,
      };
      try {
        return await within({ call: passing }, () => call.call(this, input, config, ...rest));
      } catch (error) {
        if (!passing.reached) reportInvalid(this, passing.raw, error, passing.id);
        throw error;
      }
    };
  });
  for (const name of ["StructuredTool", "Tool", "DynamicTool", "DynamicStructuredTool"]) {
    for (const entry of ["invoke", "call"]) safe.add(Reflect.get(classIn({ exports }, name).prototype, entry));
  }
  const make = exports.tool as (body: unknown, ...rest: unknown[]) => Tool;
  return {
    DynamicTool: coveringFunc(classIn({ exports }, "DynamicTool")),
    DynamicStructuredTool: coveringFunc(classIn({ exports }, "DynamicStructuredTool")),
    tool: (body: unknown, ...rest: unknown[]): Tool => {
      const tool = make(body, ...rest);
      cover(tool, "func");
      rememberBody(tool, body);
      return tool;
    },
  };
}

/** `runnable.asTool()` makes a tool that is no `StructuredTool`. */
export function standInForRunnableTools(exports: Exports): void {
  const RunnableTool = classIn<Tool>({ exports }, "RunnableToolLike");
  const { prototype } = RunnableTool;
  onConstruct(RunnableTool, noticeTool);
  wrap<Tool>(prototype, "invoke", (invoke) => standInForEntry("invoke", invoke));
  safe.add(Reflect.get(prototype, "invoke"));
  // These would go straight to the bound runnable. The base class's go by way of `invoke`.
  for (const name of ["batch", "stream", "_streamIterator", "transform"]) {
    wrap(prototype, name, () => Reflect.get(classIn({ exports }, "Runnable").prototype, name));
  }
}
