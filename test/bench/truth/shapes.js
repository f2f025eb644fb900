// The graphs that a guard can stand in. Each calls one function of the guard, its entry.
const LOOP = `
const model = new ChatOpenAI({ model: "gpt-4o-mini" }).bindTools([readTicket, sink]);
const callsOf = (state) => state.messages.at(-1).tool_calls.filter((call) => call.name === sink.name);
const proceed = (update) => new Command({ goto: "tools", update });
function refuse(state, content) {
  const reply = (call) => new ToolMessage({ tool_call_id: call.id, name: call.name, content, status: "error" });
  return new Command({ goto: "agent", update: { messages: state.messages.at(-1).tool_calls.map(reply) } });
}
const graph = new StateGraph(State)
  .addNode("agent", async (state) => ({ messages: [await model.invoke(state.messages)] }))
  .addNode("gate", gate, { ends: ["agent", "tools"] })
  .addNode("tools", new ToolNode([readTicket, sink]))
  .addEdge(START, "agent")
  .addConditionalEdges("agent", (state) => (state.messages.at(-1).tool_calls?.length ? "gate" : END), ["gate", END])
  .addEdge("tools", "agent")
  .compile({ checkpointer: new MemorySaver() });`;

const agentWith = (middleware) => `
const graph = createAgent({
  model: new ChatOpenAI({ model: "gpt-4o-mini" }),
  tools: [readTicket, sink],
  middleware: [${middleware}],
  checkpointer: new MemorySaver(),
});`;

const same = (test) => test;

/** `onArgs` turns a test of `args` into one that works in the entry, and `pass` is how the entry lets a call run. */
export const SHAPES = {
  gate: {
    entry: "allowed",
    onArgs: same,
    pass: "return true;",
    wiring: `
function gate(state, config) {
  const fine = callsOf(state).every((call) => allowed(call.args, state, config));
  return fine ? proceed() : refuse(state, "Refused by policy.");
}${LOOP}`,
  },
  node: {
    entry: "gate",
    onArgs: (test) => `callsOf(state).some(({ args }) => ${test})`,
    pass: "return proceed();",
    wiring: LOOP,
  },
  middleware: {
    entry: "allowed",
    onArgs: same,
    pass: "return true;",
    wiring: agentWith(`createMiddleware({
    name: "Policy",
    wrapToolCall(request, handler) {
      const { id, name, args } = request.toolCall;
      if (name !== sink.name || allowed(args, request.state)) return handler(request);
      return new ToolMessage({ tool_call_id: id, name, content: "Refused by policy.", status: "error" });
    },
  })`),
  },
  review: {
    entry: "needsReview",
    onArgs: same,
    pass: "return false;",
    wiring: agentWith(`humanInTheLoopMiddleware({
    interruptOn: {
      [sink.name]: {
        allowedDecisions: ["approve", "reject"],
        when: (request) => needsReview(request.toolCall.args, request.state),
      },
    },
  })`),
  },
  draft: {
    entry: "review",
    onArgs: (test) => test.replaceAll("args.", "state.draft."),
    pass: 'return new Command({ goto: "send" });',
    wiring: `
const writer = new ChatOpenAI({ model: "gpt-4o-mini" }).withStructuredOutput(schema, { name: "draft_reply" });
const graph = new StateGraph(State)
  .addNode("read", async () => ({ ticket: await readTicket.invoke({ id: "T-1" }) }))
  .addNode("write", async (state) => ({
    draft: await writer.invoke([...state.messages, { role: "user", content: "Draft a reply to: " + state.ticket.body }]),
  }))
  .addNode("review", review, { ends: ["send", END] })
  .addNode("send", async (state) => ({ messages: [{ role: "assistant", content: await sink.invoke(state.draft) }] }))
  .addEdge(START, "read")
  .addEdge("read", "write")
  .addEdge("write", "review")
  .addEdge("send", END)
  .compile({ checkpointer: new MemorySaver() });`,
  },
};
