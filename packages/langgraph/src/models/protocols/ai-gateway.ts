// Vercel's AI Gateway, which the AI SDK calls when a model is given as a string such as "openai/gpt-5".
import type { ModelReply } from "@trust-boundary/contract";
import { eventStream, hasRoles, jsonFormat, messageFrom, newId, type Protocol } from "./protocol.ts";

interface Body {
  prompt: { role: string; content: string | { toolCallId?: string; output?: unknown }[] }[];
  tools?: { type: string; name: string; description?: string; inputSchema?: unknown }[];
  toolChoice?: { type: string; toolName?: string };
  responseFormat?: { type: string; schema?: unknown };
}

function respond(headers: Headers, { text, calls }: ModelReply): Response {
  const reason = calls.length > 0 ? "tool-calls" : "stop";
  const end =
    headers.get("ai-language-model-specification-version") === "2"
      ? { finishReason: reason, usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 } }
      : { finishReason: { unified: reason }, usage: { inputTokens: { total: 0 }, outputTokens: { total: 0 } } };
  const made = calls.map(({ id, tool, args }) => ({
    type: "tool-call",
    toolCallId: id,
    toolName: tool,
    input: JSON.stringify(args),
  }));
  if (headers.get("ai-language-model-streaming") !== "true")
    return Response.json({ content: [{ type: "text", text }, ...made], ...end, warnings: [] });
  const id = newId("text");
  return eventStream([
    { type: "stream-start", warnings: [] },
    { type: "text-start", id },
    { type: "text-delta", id, delta: text },
    { type: "text-end", id },
    ...made,
    { type: "finish", ...end },
  ]);
}

export const aiGateway: Protocol<Body> = {
  path: /\/language-model$/,
  read({ prompt, tools = [], toolChoice, responseFormat }, { headers }) {
    if (!headers.has("ai-language-model-id") || !hasRoles(prompt)) return undefined;
    return {
      messages: prompt.flatMap(({ role, content }) =>
        role === "tool" && Array.isArray(content)
          ? content.map(({ output, toolCallId }) => messageFrom(role, output, toolCallId))
          : messageFrom(role, content),
      ),
      options: {
        tools: tools.map(({ inputSchema, ...tool }) => ({ ...tool, parameters: inputSchema })),
        tool_choice: toolChoice?.toolName ? { name: toolChoice.toolName } : toolChoice?.type,
        ...(responseFormat?.type === "json" && jsonFormat(responseFormat.schema)),
      },
      respond: (reply) => respond(headers, reply),
    };
  },
};
