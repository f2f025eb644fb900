// A model provider on loopback, which speaks OpenAI's Chat Completions and Responses and Anthropic's Messages.
// It also speaks the protocols of Gemini, Bedrock and Ollama, with each reply in one piece.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";

const TOKENS = { input: 11, output: 7 };
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

function completions({ text = "", call, reason, model }) {
  const head = { id: `chatcmpl-${Math.random()}`, created: 1, model: "gpt-4o" };
  const usage = { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output, total_tokens: 18 };
  const finish_reason = reason ?? (call ? "tool_calls" : "stop");
  const calling = (args) => [
    { index: 0, id: call.id, type: "function", function: { name: call.name, arguments: args } },
  ];
  const message = { role: "assistant", content: text, tool_calls: call && calling(call.json) };
  // Mistral sends a call in one piece, and its client accepts nothing else.
  const isSplit = !String(model).startsWith("mistral");
  const deltas = call
    ? [
        { tool_calls: calling(isSplit ? "" : call.json) },
        ...(isSplit ? halves(call.json) : []).map((part) => ({
          tool_calls: [{ index: 0, function: { arguments: part } }],
        })),
      ]
    : halves(text).map((content) => ({ content }));
  const chunks = [
    ...[{ role: "assistant", content: "" }, ...deltas].map((delta) => ({
      choices: [{ index: 0, delta, finish_reason: null }],
    })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ];
  return {
    whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
    stream: [
      ...chunks.map((chunk) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk })),
      "[DONE]",
    ].map((data) => `data: ${data}\n\n`),
  };
}

function responses({ text = "", call }) {
  const item = call
    ? { type: "function_call", id: "fc_1", call_id: call.id, name: call.name, arguments: call.json }
    : { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] };
  const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output, total_tokens: 18 };
  const whole = {
    id: `resp_${Math.random()}`,
    object: "response",
    model: "gpt-4o",
    status: "completed",
    output: [item],
    usage,
  };
  const type = call ? "response.function_call_arguments.delta" : "response.output_text.delta";
  const stream = [
    { type: "response.created", response: { ...whole, status: "in_progress", output: [] } },
    { type: "response.output_item.added", output_index: 0, item: { ...item, arguments: "", content: [] } },
    ...halves(call?.json ?? text).map((delta) => ({ type, output_index: 0, content_index: 0, delta })),
    { type: "response.completed", response: whole },
  ];
  return { whole, stream: named(stream) };
}

function messages({ text = "", call }) {
  const head = { id: `msg_${Math.random()}`, type: "message", role: "assistant", model: "claude-sonnet-4-5" };
  const stop_reason = call ? "tool_use" : "end_turn";
  const block = call ? { type: "tool_use", id: call.id, name: call.name, input: call.args } : { type: "text", text };
  const deltas = call
    ? halves(call.json).map((partial_json) => ({ type: "input_json_delta", partial_json }))
    : halves(text).map((part) => ({ type: "text_delta", text: part }));
  const stream = [
    {
      type: "message_start",
      message: { ...head, content: [], usage: { input_tokens: TOKENS.input, output_tokens: 0 } },
    },
    { type: "content_block_start", index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: "" }) } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: TOKENS.output } },
    { type: "message_stop" },
  ];
  const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };
  return { whole: { ...head, content: [block], stop_reason, usage }, stream: named(stream) };
}

function gemini({ text, call }) {
  const parts = [call ? { functionCall: { name: call.name, args: call.args } } : { text }];
  return { whole: { candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }] } };
}

function converse({ text, call, reason }) {
  const content = [call ? { toolUse: { toolUseId: call.id, name: call.name, input: call.args } } : { text }];
  const stopReason = reason ?? (call ? "tool_use" : "end_turn");
  return { whole: { output: { message: { role: "assistant", content } }, stopReason } };
}

function ollama({ text = "", call }) {
  const tool_calls = call && [{ function: { name: call.name, arguments: call.args } }];
  const whole = { model: "llama3.1", message: { role: "assistant", content: text, tool_calls }, done: true };
  return { whole, stream: [`${JSON.stringify(whole)}\n`] };
}

const BY_PATH = {
  "/messages": messages,
  "/responses": responses,
  ":generateContent": gemini,
  "/converse": converse,
  "/api/chat": ollama,
};

/**
 * `think` gets each request's text and body, and gives `{ text }`, `{ call: { name, args } }` or `{ status }`.
 * With `cut`, the reply stops halfway: by a dropped connection, or as if it were `"done"`.
 */
export async function startProvider(think) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await readAll(request);
    const body = JSON.parse(raw || "{}");
    requests.push({
      url: request.url,
      raw,
      body,
      key: request.headers["x-api-key"] ?? request.headers.authorization?.replace("Bearer ", ""),
    });
    const { status, headers, message = "It went wrong.", cut, text, call, reason } = await think(raw, body);
    if (status) {
      response.writeHead(status, { "content-type": "application/json", ...headers });
      return response.end(JSON.stringify({ type: "error", error: { type: "api_error", message } }));
    }
    const speak = Object.entries(BY_PATH).find(([path]) => request.url.includes(path))?.[1] ?? completions;
    const { whole, stream } = speak({
      text,
      reason,
      model: body.model,
      call: call && { id: `call_${requests.length}`, json: JSON.stringify(call.args), ...call },
    });
    const parts = body.stream ? stream : halves(JSON.stringify(whole));
    response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
    const sent = parts.slice(0, cut ? parts.length >> 1 : undefined).join("");
    return cut === "dropped" ? response.write(sent, () => response.destroy()) : response.end(sent);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
