// Puts the host between every tool and its body. Callbacks would miss calls, so the tools themselves are altered.
import type { Json } from "@trust-boundary/contract";
import { asText } from "@trust-boundary/evaluator";
import { classIn, coreCopyOf, type Exports } from "../core/copies.ts";
import { currentScope, withScope } from "../core/scope.ts";
import { toArgs } from "../core/to-json.ts";
import { type Class, type Method, onConstruct, wrap } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { parseArgs, schemaErrorText, useValidator } from "./check-args.ts";
import { execute } from "./execute.ts";
import { toolParts } from "./hints.ts";
import { describeTool, registerTool, rememberBody, rememberPlace, type Tool } from "./registry.ts";

interface ToolCall {
  type: "tool_call";
  id?: string;
  args: unknown;
}

const patchedTools = new WeakSet<Tool>();
/** Methods that need no patch: the stand-ins themselves, and LangChain's methods that lead to one. */
const interceptedMethods = new WeakSet<object>();
/** The prototypes of LangChain's own tool classes. A guard or a tracer may wrap their methods, which are still no tool's body. */
const libraryPrototypes: object[] = [];
const newTools: Tool[] = [];

function isToolCall(input: unknown): input is ToolCall {
  return (input as ToolCall | undefined)?.type === "tool_call";
}

function idOf(input: unknown, config: unknown): string | undefined {
  return isToolCall(input) ? input.id : (config as { toolCall?: ToolCall } | undefined)?.toolCall?.id;
}

function reportInvalid(tool: Tool, args: unknown, error: unknown, call?: string): void {
  notify({ kind: "invalid_call", tool: tool.name, args: toArgs(args), message: schemaErrorText(error), call });
}

/** Stands in for a tool whose own `invoke` or `call` is its body. */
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
    const copy = "bound" in this ? undefined : coreCopyOf(this);
    const toResult = (value: Json): unknown =>
      copy && id
        ? new (classIn(copy, "ToolMessage"))({ content: asText(value), tool_call_id: id, name: this.name })
        : value;
    const body = (): unknown => method.call(this, input, config);
    return execute({ tool: this, entry, args, raw: toArgs(raw), id, body, toResult });
  };
}

function standInForBody(tool: Tool, entry: "_call" | "func", body: Method<Tool>): Method<Tool> {
  return function standIn(args, ...rest) {
    const { call, real } = currentScope();
    const run = (): unknown => body.call(this ?? tool, args, ...rest);
    // The host has already let `_call` run for real, and it is calling the same tool's `func`. An earlier `func`,
    // which a guard has replaced and now calls, is the execution that counts.
    if (tool.func === standIn && real?.tool === tool && real.entry === "_call") return run();
    const ownCall = call?.tool === (this ?? tool) ? call : undefined;
    if (ownCall) ownCall.reached = true;
    const toResult = (value: Json): unknown =>
      tool.responseFormat === "content_and_artifact" ? [asText(value), value] : value;
    return execute({ tool, entry, args, raw: ownCall?.raw, id: ownCall?.id, body: run, toResult });
  };
}

function patchMethods(tool: Tool, ...entries: ("invoke" | "call" | "_call" | "func")[]): void {
  for (const entry of entries) {
    const current = Reflect.get(tool, entry);
    const isInherited = (prototype: object): boolean => Reflect.get(prototype, entry) === current;
    if (interceptedMethods.has(current)) continue;
    if ((entry === "invoke" || entry === "call") && libraryPrototypes.some(isInherited)) continue;
    wrap<Tool>(tool, entry, (method) => {
      if (entry === ("func" in tool ? "func" : "_call")) rememberBody(tool, method);
      const standIn =
        entry === "invoke" || entry === "call" ? standInForEntry(entry, method) : standInForBody(tool, entry, method);
      interceptedMethods.add(standIn);
      toolParts.add(standIn);
      return standIn;
    });
  }
}

function patchTool(tool: Tool): void {
  if (patchedTools.has(tool)) return;
  patchedTools.add(tool);
  registerTool(tool);
  patchMethods(tool, "invoke", "call", "_call", "func");
}

/** Patches the tools made since the last call. In the constructor it is too early, as their fields are not yet set. */
export function patchNewTools(): void {
  const tools = newTools.splice(0).filter(({ name }) => typeof name === "string");
  for (const tool of tools) patchTool(tool);
  if (tools.length > 0) notify({ kind: "made", tools: tools.map(describeTool) });
}

function queueNewTool(tool: Tool): void {
  // The tool may be called before it is fully patched, and a subclass's own methods may bypass LangChain's.
  patchMethods(tool, "invoke", "call");
  toolParts.add(tool);
  rememberPlace(tool);
  newTools.push(tool);
  if (newTools.length === 1) queueMicrotask(patchNewTools);
}

/** Patches `func` as soon as it is set, since the agent's next statement may call it or keep a reference to it. */
function withPatchedFunc(target: Class<Tool>): Class<Tool> {
  return new Proxy(target, {
    construct(...args) {
      const tool: Tool = Reflect.construct(...args);
      patchMethods(tool, "func");
      return tool;
    },
  });
}

export function standInForTools(exports: Exports): Exports {
  const StructuredTool = classIn<Tool>({ exports }, "StructuredTool");
  onConstruct(StructuredTool, queueNewTool);
  wrap<Tool>(StructuredTool.prototype, "call", (call) => {
    useValidator(StructuredTool.prototype, call as Method);
    return async function (input, config, ...rest) {
      patchTool(this);
      const raw = toArgs(isToolCall(input) ? input.args : input);
      const pendingCall = { tool: this, raw, id: idOf(input, config), reached: false };
      try {
        return await withScope({ call: pendingCall }, () => call.call(this, input, config, ...rest));
      } catch (error) {
        if (!pendingCall.reached) reportInvalid(this, pendingCall.raw, error, pendingCall.id);
        throw error;
      }
    };
  });
  for (const name of ["StructuredTool", "Tool", "DynamicTool", "DynamicStructuredTool"]) {
    const { prototype } = classIn({ exports }, name);
    libraryPrototypes.push(prototype);
    for (const entry of ["invoke", "call"]) interceptedMethods.add(Reflect.get(prototype, entry));
  }
  const make = exports.tool as (body: unknown, ...rest: unknown[]) => Tool;
  return {
    DynamicTool: withPatchedFunc(classIn({ exports }, "DynamicTool")),
    DynamicStructuredTool: withPatchedFunc(classIn({ exports }, "DynamicStructuredTool")),
    tool: (body: unknown, ...rest: unknown[]): Tool => {
      const tool = make(body, ...rest);
      patchMethods(tool, "func");
      rememberBody(tool, body);
      return tool;
    },
  };
}

/** Covers `runnable.asTool()`, which makes a tool that is not a `StructuredTool`. */
export function standInForRunnableTools(exports: Exports): void {
  const RunnableTool = classIn<Tool>({ exports }, "RunnableToolLike");
  const { prototype } = RunnableTool;
  onConstruct(RunnableTool, queueNewTool);
  wrap<Tool>(prototype, "invoke", (invoke) => standInForEntry("invoke", invoke));
  interceptedMethods.add(Reflect.get(prototype, "invoke"));
  // These methods would call the bound runnable directly. The base class's versions go through `invoke`.
  for (const name of ["batch", "stream", "_streamIterator", "transform"]) {
    wrap(prototype, name, () => Reflect.get(classIn({ exports }, "Runnable").prototype, name));
  }
}
