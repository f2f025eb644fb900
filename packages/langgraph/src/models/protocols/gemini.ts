// Gemini's `generateContent` and `streamGenerateContent`, at its own host or on Vertex AI.
import type { Json, ModelCall, ModelReply } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import type { Message } from "../../core/to-json.ts";
import { toJsonSchema } from "../gemini-schema.ts";
import type { CallOptions } from "../request.ts";
import { eventStream, jsonFormat, messageFrom, newId, type Protocol } from "./protocol.ts";

interface Part {
  functionCall?: { id?: string; name: string; args?: unknown };
  functionResponse?: { id?: string; name: string; response?: unknown };
}

interface Content {
  role?: string;
  parts?: Part | Part[];
}

interface Declaration {
  name: string;
  description?: string;
  parameters?: Json;
  parametersJsonSchema?: Json;
}

interface Body {
  contents?: Content | Content[];
  systemInstruction?: Content;
  tools?: { functionDeclarations?: Declaration[] }[];
  toolConfig?: { functionCallingConfig?: { mode?: string; allowedFunctionNames?: string[] } };
  generationConfig?: { responseMimeType?: string; responseSchema?: Json; responseJsonSchema?: Json };
}

/** The calls of this run. Clients need not send a call's id back, so a result is matched to its call by name. */
let made: ModelCall[] = [];

export function forgetGeminiCalls(): void {
  made = [];
}

/** The API takes each of its own keys in snake case too. Those in schemas and arguments are the user's. */
function withCamelKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withCamelKeys);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
    /^(args|response|parameters)$|schema$/i.test(key) ? item : withCamelKeys(item),
  ]);
  return Object.fromEntries(entries);
}

function toMessages(contents: Content[]): Message[] {
  const open: ModelCall[] = [];
  const unseen = new Set(made);
  return contents.flatMap(({ role = "user", parts = [] }) =>
    [parts].flat().map((part) => {
      const { functionCall: call, functionResponse: result } = part;
      const isSame = ({ id, tool, args }: ModelCall): boolean =>
        call?.id ? id === call.id : tool === call?.name && JSON.stringify(args) === JSON.stringify(call.args ?? {});
      const own = call && [...unseen].find(isSame);
      if (own) {
        unseen.delete(own);
        open.push(own);
      }
      if (!result) return messageFrom(role, part);
      const at = open.findIndex(({ id, tool }) => (result.id ? id === result.id : tool === result.name));
      return messageFrom("tool", result.response, at < 0 ? result.id : open.splice(at, 1)[0]?.id);
    }),
  );
}

function optionsOf({ tools = [], toolConfig, generationConfig: config }: Body): CallOptions {
  const { mode, allowedFunctionNames } = toolConfig?.functionCallingConfig ?? {};
  const declared = [tools].flat().flatMap(({ functionDeclarations = [], ...atProvider }) => [
    ...functionDeclarations.map(({ name, description, parameters, parametersJsonSchema }) => ({
      name,
      description,
      parameters: parametersJsonSchema ?? toJsonSchema(parameters ?? { type: "object", properties: {} }),
    })),
    ...Object.keys(atProvider).map((type) => ({ type })),
  ]);
  const schema = config?.responseJsonSchema ?? toJsonSchema(config?.responseSchema ?? null);
  const choice = mode?.toLowerCase();
  return {
    tools: declared,
    ...((choice === "any" || choice === "none") && { tool_choice: choice, allowedFunctionNames }),
    ...(config?.responseMimeType === "application/json" && jsonFormat(schema)),
  };
}

function respond({ pathname, searchParams }: URL, { text, calls }: ModelReply): Response {
  made.push(...calls);
  const parts = [
    ...(text || calls.length === 0 ? [{ text }] : []),
    ...calls.map(({ id, tool, args }) => ({ functionCall: { id, name: tool, args } })),
  ];
  const reply = {
    responseId: newId("response"),
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 },
  };
  if (!pathname.endsWith(":streamGenerateContent")) return Response.json(reply);
  return searchParams.get("alt") === "sse" ? eventStream([reply]) : Response.json([reply]);
}

export const gemini: Protocol<Body> = {
  path: /:(streamG|g)enerateContent$/,
  read(given, { url }) {
    const body = withCamelKeys(given) as Body;
    if (typeof body.contents !== "object" || body.contents === null) return undefined;
    return {
      messages: [messageFrom("system", body.systemInstruction?.parts), ...toMessages([body.contents].flat())],
      options: optionsOf(body),
      respond: (reply) => respond(new URL(url), reply),
    };
  },
};
