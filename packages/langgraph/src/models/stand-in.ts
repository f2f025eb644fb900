// Patches chat models so that the host answers them. The provider's class and its wrappers still run.
import type { ModelReply } from "@trust-boundary/contract";
import { asText } from "@trust-boundary/evaluator";
import { type CoreCopy, classIn, type Exports } from "../core/copies.ts";
import type { Message } from "../core/to-json.ts";
import { intercept, type Method, onConstruct, wrap } from "../core/wrap.ts";
import { askModel } from "./ask.ts";
import { boundTools, checkCalls, type Model, type TokenListener } from "./call.ts";
import { observeRealModel } from "./real.ts";
import type { CallOptions } from "./request.ts";
import { prepareScriptedRequest } from "./scripted-request.ts";

const patchedModels = new WeakSet<Model>();
const patchedPrototypes = new WeakSet<object>();
let replies = 0;
let areReal = false;

export function useRealModels(real: boolean): void {
  areReal = real;
}

async function requestReply(
  model: Model,
  messages: Message[],
  options: CallOptions,
): Promise<ModelReply & { structured: boolean }> {
  const request = prepareScriptedRequest(model, messages, options);
  const reply = await askModel(request);
  await checkCalls(reply.calls, request);
  const structured = options.structuredOutput !== undefined || request.tools.some(({ kind }) => kind === "output");
  return { ...reply, structured };
}

function fieldsOf(model: Model, { text, calls, structured }: ModelReply & { structured?: boolean }): object {
  const raw = calls.map(({ id, tool, args }) => ({
    id,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }));
  const openai = calls.length > 0 && model._llmType().includes("openai");
  // Anthropic's parser of structured output reads the call from the content.
  const blocks = calls.map(({ id, tool, args }) => ({ type: "tool_use", id, name: tool, input: args }));
  return {
    id: `msg_${++replies}`,
    content: structured && blocks.length > 0 && model._llmType() === "anthropic" ? blocks : text,
    additional_kwargs: openai ? { tool_calls: raw } : {},
    response_metadata: { finish_reason: calls.length > 0 ? "tool_calls" : "stop" },
    usage_metadata: { input_tokens: 0, output_tokens: 0, total_tokens: 0 },
  };
}

function chunkOf(copy: CoreCopy, model: Model, reply: ModelReply): object {
  const tool_call_chunks = reply.calls.map(({ id, tool, args }, index) => ({
    type: "tool_call_chunk",
    index,
    id,
    name: tool,
    args: JSON.stringify(args),
  }));
  return new (classIn(copy, "AIMessageChunk"))({ ...fieldsOf(model, reply), tool_call_chunks });
}

function standInForModel(model: Model, base: Model, copy: CoreCopy): void {
  const methods = {
    async _generate(this: Model, messages: Message[], options: CallOptions): Promise<object> {
      const reply = await requestReply(this, messages, options);
      const tool_calls = reply.calls.map(({ id, tool, args }) => ({ type: "tool_call", id, name: tool, args }));
      // The base class's structured output accepts only a chunk.
      const message =
        reply.structured && this.withStructuredOutput === base.withStructuredOutput
          ? chunkOf(copy, this, reply)
          : new (classIn(copy, "AIMessage"))({ ...fieldsOf(this, reply), tool_calls });
      return { generations: [{ text: reply.text, message }], llmOutput: {} };
    },
    async *_streamResponseChunks(
      this: Model,
      messages: Message[],
      options: CallOptions,
      listener?: TokenListener,
    ): AsyncGenerator<object> {
      const reply = await requestReply(this, messages, options);
      const chunk = new (classIn(copy, "ChatGenerationChunk"))({
        text: reply.text,
        message: chunkOf(copy, this, reply),
      });
      yield chunk;
      await listener?.handleLLMNewToken(reply.text, undefined, undefined, undefined, undefined, { chunk });
    },
  };
  for (const [name, method] of Object.entries(methods)) wrap(model, name, () => method as Method);
}

function patchModel(model: Model, base: Model, copy: CoreCopy): void {
  if (patchedModels.has(model)) return;
  patchedModels.add(model);
  (areReal ? observeRealModel : standInForModel)(model, base, copy);
  // The base class builds these events from chunks. A provider's own version would make a request, unseen.
  wrap(model, "_streamChatModelEvents", () => Reflect.get(base, "_streamChatModelEvents"));
  model.cache = undefined;
}

/** Many providers bind the schema like any tool, and nothing in the call would tell it from one. */
function labelStructuredOutput(prototype: object): void {
  intercept(prototype, "withStructuredOutput", function (withStructuredOutput, schema, ...rest) {
    const result = withStructuredOutput.call(this, schema, ...rest) as { withConfig?(config: CallOptions): unknown };
    return result.withConfig?.({ structuredOutput: { schema } }) ?? result;
  });
}

function observeBindings(model: Model, base: Model): void {
  const prototype: object = Object.getPrototypeOf(model);
  if (patchedPrototypes.has(prototype)) return;
  patchedPrototypes.add(prototype);
  intercept(prototype, "bindTools", function (bindTools, tools, ...rest) {
    const result = bindTools.call(this, tools, ...rest) as object;
    if (typeof result === "object" && result !== null) boundTools.set(result, tools as CallOptions["tools"]);
    return result;
  });
  if (model.withStructuredOutput !== base.withStructuredOutput) labelStructuredOutput(prototype);
}

export function standInForModels(exports: Exports, copy: CoreCopy): undefined {
  const BaseChatModel = classIn<Model>({ exports }, "BaseChatModel");
  const base = BaseChatModel.prototype;
  onConstruct(BaseChatModel, (model) => observeBindings(model, base));
  labelStructuredOutput(base);
  for (const name of ["generate", "_streamIterator", "streamEvents"]) {
    intercept<Model>(base, name, function (original, ...args) {
      patchModel(this, base, copy);
      return original.apply(this, args);
    });
  }
  // The real one downloads a tokeniser. Four characters a token is LangChain's own fall-back.
  wrap(base, "getNumTokens", () => async (content) => Math.ceil(asText(content).length / 4));
}
