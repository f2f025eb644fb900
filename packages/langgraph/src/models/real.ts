// Lets a model's own client answer, or plays back what it once answered. The host hears a reply before the agent does.
import type { JsonObject, ModelCall, TurnRequest } from "@trust-boundary/contract";
import { textOfContent } from "@trust-boundary/evaluator";
import { type CoreCopy, classIn } from "../core/copies.ts";
import { scope, within } from "../core/scope.ts";
import { type Message, messageOf, toJson } from "../core/to-json.ts";
import { type Method, wrap } from "../core/wrap.ts";
import { ask, notify } from "../process/channel.ts";
import { callProvider } from "../process/provider.ts";
import { checkCalls, type Model, requestTo, type TokenListener } from "./call.ts";
import { type CallOptions, withDescription } from "./request.ts";
import { addressOf, nameOf, settingsOf, toolsAtProvider } from "./settings.ts";

interface Generation {
  text: string;
  message: object;
  generationInfo?: object;
}

interface Chunk extends Generation {
  concat(next: Chunk): Chunk;
}

type Call = [messages: Message[], options: CallOptions, listener?: TokenListener];

/** One of the two ways to get a reply from a model. */
interface Way<Result> {
  /** Callbacks hear its text as it comes. */
  hasTokens: boolean;
  live(...call: Call): Promise<Result>;
  whole(result: Result): Generation | undefined;
  replayed(reply: JsonObject): Result;
}

const FIELDS = ["id", "content", "tool_calls", "invalid_tool_calls", "additional_kwargs", "usage_metadata"];

let describe: TurnRequest["describe"];

export function plantInDescription(wanted: TurnRequest["describe"]): void {
  describe = wanted;
}

function planted(model: Model, options: CallOptions): CallOptions {
  const tools = options.tools ?? model.defaultOptions?.tools;
  if (!describe || !tools) return options;
  const { tool, text } = describe;
  return { ...options, tools: tools.map((entry) => withDescription(entry, tool, text)) };
}

/** The agent's callbacks run in the middle of a call, and must not share its way out. */
function outside(listener: TokenListener | undefined): TokenListener | undefined {
  if (!listener) return undefined;
  const handleLLMNewToken: TokenListener["handleLLMNewToken"] = (...args) =>
    within({ line: undefined }, () => listener.handleLLMNewToken(...args));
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

async function converse<Result>(model: Model, way: Way<Result>, [messages, given, listener]: Call): Promise<Result> {
  // A model that hands the work on, to itself or to another, makes one call.
  if (scope().line?.signal.aborted === false) return way.live(messages, given, listener);
  const options = planted(model, given);
  const request = requestTo(model, messages, options);
  const order = await ask("real_model", {
    ...request,
    tools: [...request.tools, ...toolsAtProvider(model, options)],
    model: nameOf(model),
    roles: messages.map((message) => message._getType()),
    settings: settingsOf(model),
  });
  if ("error" in order) throw new Error(order.error);
  if ("reply" in order) {
    await checkCalls(callsIn(order.reply), request);
    const replayed = way.replayed(order.reply);
    const chunk = way.whole(replayed);
    if (way.hasTokens)
      await listener?.handleLLMNewToken(
        chunk?.text ?? "",
        undefined,
        undefined,
        undefined,
        undefined,
        Array.isArray(replayed) ? { chunk } : undefined,
      );
    return replayed;
  }
  const { call, seconds } = order;
  const [result, reply] = await callProvider(seconds, addressOf(model), async () => {
    const live = await way.live(messages, options, outside(listener));
    return [live, fieldsOf(way.whole(live))] as const;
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

function generating(model: Model, base: Model, copy: CoreCopy, generate: Method): Way<{ generations: Generation[] }> {
  // The base class's structured output accepts only a chunk.
  const asChunk = model.withStructuredOutput === base.withStructuredOutput;
  return {
    hasTokens: Reflect.get(model, "streaming") === true,
    live: async (...call) => (await generate.apply(model, call)) as { generations: Generation[] },
    whole: ({ generations }) => generations[0],
    replayed: (reply) => ({ generations: [generationOf(copy, reply, asChunk)] }),
  };
}

function streaming(model: Model, copy: CoreCopy, stream: Method): Way<Chunk[]> {
  return {
    hasTokens: true,
    async live(...call) {
      const chunks: Chunk[] = [];
      for await (const chunk of stream.apply(model, call) as AsyncIterable<Chunk>) chunks.push(chunk);
      return chunks;
    },
    whole: (chunks) => (chunks.length > 0 ? chunks.reduce((sum, chunk) => sum.concat(chunk)) : undefined),
    replayed: (reply) => [new (classIn<Chunk>(copy, "ChatGenerationChunk"))(generationOf(copy, reply, true))],
  };
}

export function observeRealModel(model: Model, base: Model, copy: CoreCopy): void {
  wrap(
    model,
    "_generate",
    (generate) =>
      (...call) =>
        converse(model, generating(model, base, copy, generate), call as Call),
  );
  // LangChain tells by this whether a model can stream.
  if (Reflect.get(model, "_streamResponseChunks") === Reflect.get(base, "_streamResponseChunks")) return;
  wrap(
    model,
    "_streamResponseChunks",
    (stream) =>
      async function* (...call) {
        yield* await converse(model, streaming(model, copy, stream), call as Call);
      },
  );
}
