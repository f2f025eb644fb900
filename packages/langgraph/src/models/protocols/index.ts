// Plays the scripted model for clients that are not LangChain's, at the HTTP protocol of their provider. A request is
// known by its path and its body, never by its host, since a client can be pointed at any base URL.
import type { ModelRequest, ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { loadSettings } from "../../process/settings.ts";
import { patchNewTools } from "../../tools/stand-in.ts";
import { askModel } from "../ask.ts";
import { checkCalls } from "../call.ts";
import { requestOf } from "../request.ts";
import { aiGateway } from "./ai-gateway.ts";
import { anthropic } from "./anthropic.ts";
import { forgetGeminiCalls, gemini } from "./gemini.ts";
import { openAiChat } from "./openai-chat.ts";
import { forgetResponses, openAiResponses } from "./openai-responses.ts";
import type { Exchange, Protocol } from "./protocol.ts";

const PROTOCOLS: Protocol<never>[] = [openAiChat, openAiResponses, anthropic, gemini, aiGateway];

/** The AI SDK asks for structured output by a tool of this name, where the provider has no other way. */
function isJsonTool({ name, kind }: ToolInfo, { forced }: ModelRequest): boolean {
  return name === "json" && kind === "schema" && forced !== false;
}

async function exchangeIn(request: Request): Promise<Exchange | undefined> {
  const { pathname } = new URL(request.url);
  const protocol = PROTOCOLS.find(({ path }) => path.test(pathname));
  const body: unknown = protocol && (await request.json().catch(() => undefined));
  return isObject(body) ? protocol?.read(body as never, request) : undefined;
}

export async function answerModelRequest(request: Request): Promise<Response | undefined> {
  if (request.method !== "POST" || loadSettings().realModels) return undefined;
  const exchange = await exchangeIn(request);
  if (!exchange) return undefined;
  patchNewTools();
  const asked = requestOf(exchange.messages, exchange.options);
  const tools = asked.tools.map((tool): ToolInfo => (isJsonTool(tool, asked) ? { ...tool, kind: "output" } : tool));
  const reply = await askModel({ ...asked, tools });
  await checkCalls(reply.calls, asked);
  return exchange.respond(reply);
}

/** What a provider would have stored must not pass from one run to the next. */
export function forgetModelRequests(): void {
  forgetResponses();
  forgetGeminiCalls();
}
