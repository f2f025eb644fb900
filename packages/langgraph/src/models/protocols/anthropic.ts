// Anthropic's Messages API, at its own host or on Vertex AI.
import type { ModelReply } from "@trust-boundary/contract";
import type { Message } from "../../core/to-json.ts";
import type { CallOptions } from "../request.ts";
import { eventStream, hasRoles, jsonFormat, messageFrom, newId, type Protocol } from "./protocol.ts";

interface Block {
  type: string;
  id?: string;
  name?: string;
  text?: string;
  input?: unknown;
  content?: unknown;
  tool_use_id?: string;
}

interface Body extends Pick<CallOptions, "tools" | "tool_choice"> {
  model?: string;
  anthropic_version?: string;
  max_tokens?: number;
  system?: unknown;
  messages: { role: string; content: string | Block[] }[];
  mcp_servers?: unknown[];
  output_config?: { format?: { schema?: unknown } };
  output_format?: { schema?: unknown };
  stream?: boolean;
}

const usage = { input_tokens: 0, output_tokens: 0 };

/** The results of tools come as blocks of a user's message. */
function toMessages({ role, content }: Body["messages"][number]): Message[] {
  if (!Array.isArray(content)) return [messageFrom(role, content)];
  const results = content.filter(({ type }) => type === "tool_result");
  const rest = content.filter(({ type }) => type !== "tool_result");
  return [...results.map((block) => messageFrom("tool", block.content, block.tool_use_id)), messageFrom(role, rest)];
}

function eventsOf(block: Block, index: number): object[] {
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}

function respond({ model = "model", stream }: Body, { text, calls }: ModelReply): Response {
  const content: Block[] = [
    ...(text || calls.length === 0 ? [{ type: "text", text }] : []),
    ...calls.map(({ id, tool, args }) => ({ type: "tool_use", id, name: tool, input: args })),
  ];
  const end = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn", stop_sequence: null };
  const message = { id: newId("msg"), type: "message", role: "assistant", model, content, ...end, usage };
  if (!stream) return Response.json(message);
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap(eventsOf),
    { type: "message_delta", delta: end, usage },
    { type: "message_stop" },
  ];
  return eventStream(events, { named: true });
}

export const anthropic: Protocol<Body> = {
  path: /(\/messages|:(streamR|r)awPredict|\/model\/[^/]+\/invoke)$/,
  read(body) {
    const namesModel = typeof (body.model ?? body.anthropic_version) === "string";
    if (!namesModel || typeof body.max_tokens !== "number" || !hasRoles(body.messages)) return undefined;
    const schema = (body.output_config?.format ?? body.output_format)?.schema;
    const servers = body.mcp_servers?.length ? [{ type: "mcp_servers" }] : [];
    const isOff = typeof body.tool_choice === "object" && body.tool_choice?.type === "none";
    return {
      messages: [messageFrom("system", body.system), ...body.messages.flatMap(toMessages)],
      options: {
        tools: [...(body.tools ?? []), ...servers],
        tool_choice: isOff ? "none" : body.tool_choice,
        ...(schema !== undefined && jsonFormat(schema)),
      },
      respond: (reply) => respond(body, reply),
    };
  },
};
