// OpenAI's chat completions, which Azure and most other hosts also speak.
import type { ModelReply } from "@trust-boundary/contract";
import type { CallOptions } from "../request.ts";
import { eventStream, hasRoles, messageFrom, newId, type Protocol } from "./protocol.ts";

interface Body extends Pick<CallOptions, "tools" | "tool_choice" | "response_format"> {
  model?: string;
  messages: {
    role: string;
    content?: unknown;
    tool_calls?: unknown[];
    function_call?: unknown;
    tool_call_id?: string;
  }[];
  /** These two are the earlier form of `tools` and `tool_choice`. */
  functions?: CallOptions["tools"];
  function_call?: CallOptions["tool_choice"];
  web_search_options?: unknown;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };

function respond({ model = "model", functions, stream, stream_options }: Body, { text, calls }: ModelReply): Response {
  const made = calls.map(({ id, tool, args }, index) => ({
    ...(stream && { index }),
    id,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }));
  const [key, value] = functions ? ["function_call", made[0]?.function] : ["tool_calls", made];
  const hasCalls = made.length > 0;
  const message = { role: "assistant", content: text || (hasCalls ? null : ""), ...(hasCalls && { [key]: value }) };
  const choice = { index: 0, logprobs: null, finish_reason: hasCalls ? key : "stop" };
  const head = { id: newId("chatcmpl"), created: 0, model };
  if (!stream) return Response.json({ ...head, object: "chat.completion", choices: [{ ...choice, message }], usage });
  const chunk = { ...head, object: "chat.completion.chunk" };
  return eventStream([
    { ...chunk, choices: [{ ...choice, delta: message, finish_reason: null }] },
    { ...chunk, choices: [{ ...choice, delta: {} }] },
    ...(stream_options?.include_usage ? [{ ...chunk, choices: [], usage }] : []),
    "[DONE]",
  ]);
}

export const openAiChat: Protocol<Body> = {
  path: /\/chat\/completions$/,
  read(body) {
    if (!hasRoles(body.messages)) return undefined;
    const search = body.web_search_options ? [{ type: "web_search_options" }] : [];
    return {
      messages: body.messages.map(({ role, content, tool_calls, function_call, tool_call_id }) => ({
        ...messageFrom(role === "function" ? "tool" : role, content, tool_call_id),
        tool_calls: tool_calls ?? (function_call ? [function_call] : undefined),
      })),
      options: {
        tools: [...(body.tools ?? body.functions ?? []), ...search],
        tool_choice: body.tool_choice ?? body.function_call,
        response_format: body.response_format,
      },
      respond: (reply) => respond(body, reply),
    };
  },
};
