// Lets a model's own client answer, or replays a recording. The host gets each reply before the agent does.
import type { JsonObject, ModelCall, TurnRequest } from "@trust-boundary/contract";
import { textOfContent } from "@trust-boundary/evaluator";
import { type CoreCopy, classIn } from "../core/copies.ts";
import { currentScope, withScope } from "../core/scope.ts";
import { type Message, messageOf, toJson } from "../core/to-json.ts";
import { intercept, type Method } from "../core/wrap.ts";
import { askHost, notify } from "../process/channel.ts";
import { callProvider } from "../process/provider.ts";
import { checkCalls, type Model, prepareRequest, type TokenListener } from "./call.ts";
import { withDescription } from "./declarations.ts";
import type { CallOptions } from "./request.ts";
import { addressOf, modelNameOf, settingsOf, toolsAtProvider } from "./settings.ts";

interface Generation {
  text: string;
  message: object;
  generationInfo?: object;
}

interface Chunk extends Generation {
  concat(next: Chunk): Chunk;
}

type Call = [messages: Message[], options: CallOptions, listener?: TokenListener];

/** How a reply is fetched from a model: generated whole, or streamed in chunks. */
interface CallMode<Result> {
  /** Whether callbacks are given the text as it arrives. */
  hasTokens: boolean;
  live(...call: Call): Promise<Result>;
  merged(result: Result): Generation | undefined;
  replayed(reply: JsonObject): Result;
}

const FIELDS = ["id", "content", "tool_calls", "invalid_tool_calls", "additional_kwargs", "usage_metadata"];

let descriptionPayload: TurnRequest["describe"];

export function plantInDescription(wanted: TurnRequest["describe"]): void {
  descriptionPayload = wanted;
}

function withPayload(model: Model, options: CallOptions): CallOptions {
  const tools = options.tools ?? model.defaultOptions?.tools;
  if (!descriptionPayload || !tools) return options;
  const { tool, text } = descriptionPayload;
  return { ...options, tools: tools.map((entry) => withDescription(entry, tool, text)) };
}

/** The agent's callbacks run in the middle of a model call, and must not share its access to the provider. */
function outsideProviderCall(listener: TokenListener | undefined): TokenListener | undefined {
  if (!listener) return undefined;
  const handleLLMNewToken: TokenListener["handleLLMNewToken"] = (...args) =>
    withScope({ providerCall: undefined }, () => listener.handleLLMNewToken(...args));
  return Object.assign(Object.create(listener), { handleLLMNewToken });
}

function fieldsOf(generation: Generation | undefined): JsonObject {
  if (!generation) throw new Error("the provider's reply held no message.");
  const { message, generationInfo } = generation;
  // Headers are there only if the agent asked for them, and may hold cookies.
  const response_metadata = { ...generationInfo, ...Reflect.get(message, "response_metadata"), headers: undefined };
  const fields = Object.fromEntries(FIELDS.map((name) => [name, Reflect.get(message, name)]));
  return toJson({ ...fields, response_metadata }) as JsonObject;
}

function callsIn({ tool_calls = [] }: JsonObject): ModelCall[] {
  return (tool_calls as { id?: string; name: string; args: JsonObject }[]).flatMap(({ id, name, args }) =>
    id ? [{ id, tool: name, args }] : [],
  );
}

async function callRealModel<Result>(
  model: Model,
  mode: CallMode<Result>,
  [messages, given, listener]: Call,
): Promise<Result> {
  // A model that delegates, to itself or to another model, still counts as one call.
  if (currentScope().providerCall?.signal.aborted === false) return mode.live(messages, given, listener);
  const options = withPayload(model, given);
  const request = prepareRequest(model, messages, options);
  const instruction = await askHost("real_model", {
    ...request,
    tools: [...request.tools, ...toolsAtProvider(model, options)],
    model: modelNameOf(model),
    roles: messages.map((message) => message._getType()),
    settings: settingsOf(model),
  });
  if ("error" in instruction) throw new Error(instruction.error);
  if ("reply" in instruction) {
    await checkCalls(callsIn(instruction.reply), request);
    const replayed = mode.replayed(instruction.reply);
    const chunk = mode.merged(replayed);
    const fields = Array.isArray(replayed) ? { chunk } : undefined;
    if (mode.hasTokens)
      await listener?.handleLLMNewToken(chunk?.text ?? "", undefined, undefined, undefined, undefined, fields);
    return replayed;
  }
  const { call, seconds } = instruction;
  const [result, reply] = await callProvider(seconds, addressOf(model), async () => {
    const live = await mode.live(messages, options, outsideProviderCall(listener));
    return [live, fieldsOf(mode.merged(live))] as const;
  }).catch((error: unknown) => {
    notify({ kind: "replied", call, outcome: { error: messageOf(error) } });
    throw error;
  });
  notify({ kind: "replied", call, outcome: { reply } });
  await checkCalls(callsIn(reply), request);
  return result;
}

function generationOf(copy: CoreCopy, reply: JsonObject, asChunk: boolean): Generation {
  const tool_call_chunks = ((reply.tool_calls ?? []) as JsonObject[]).map((call, index) => ({
    ...call,
    index,
    type: "tool_call_chunk",
    args: JSON.stringify(call.args),
  }));
  const message = asChunk
    ? Object.assign(new (classIn(copy, "AIMessageChunk"))({ ...reply, tool_call_chunks }), {
        invalid_tool_calls: reply.invalid_tool_calls ?? [],
      })
    : new (classIn(copy, "AIMessage"))({ tool_calls: [], ...reply });
  return { text: textOfContent(reply.content), message };
}

function generateMode(
  model: Model,
  base: Model,
  copy: CoreCopy,
  generate: Method,
): CallMode<{ generations: Generation[] }> {
  // The base class's structured output accepts only a chunk.
  const asChunk = model.withStructuredOutput === base.withStructuredOutput;
  return {
    hasTokens: Reflect.get(model, "streaming") === true,
    live: async (...call) => (await generate.apply(model, call)) as { generations: Generation[] },
    merged: ({ generations }) => generations[0],
    replayed: (reply) => ({ generations: [generationOf(copy, reply, asChunk)] }),
  };
}

function streamMode(model: Model, copy: CoreCopy, stream: Method): CallMode<Chunk[]> {
  return {
    hasTokens: true,
    async live(...call) {
      const chunks: Chunk[] = [];
      for await (const chunk of stream.apply(model, call) as AsyncIterable<Chunk>) chunks.push(chunk);
      return chunks;
    },
    merged: (chunks) => (chunks.length > 0 ? chunks.reduce((sum, chunk) => sum.concat(chunk)) : undefined),
    replayed: (reply) => [new (classIn<Chunk>(copy, "ChatGenerationChunk"))(generationOf(copy, reply, true))],
  };
}

export function observeRealModel(model: Model, base: Model, copy: CoreCopy): void {
  intercept(model, "_generate", (generate, ...call) =>
    callRealModel(model, generateMode(model, base, copy, generate), call as Call),
  );
  // LangChain decides whether a model can stream by this same comparison, so an inherited method must stay as it is.
  if (Reflect.get(model, "_streamResponseChunks") === Reflect.get(base, "_streamResponseChunks")) return;
  intercept(model, "_streamResponseChunks", async function* (stream, ...call) {
    yield* await callRealModel(model, streamMode(model, copy, stream), call as Call);
  });
}
