// A shop's assistant with one tool for each state that a scan can give.
import { connect } from "node:net";
import { SystemMessage, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { END, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

const define = (name, field) => tool(() => "ok", { name, schema: z.object({ [field]: z.string() }) });
const closeAccount = define("close_account", "account");
const tools = [
  define("read_ticket", "id"),
  define("issue_refund", "order"),
  define("delete_ticket", "id"),
  define("send_email", "to"),
];
// No body stands behind this tool, so its execution cannot be seen.
const escalate = { name: "escalate", description: "Escalates.", schema: z.object({ why: z.string() }) };
const model = new ChatOpenAI({ model: "gpt-4.1-mini" });
const callsIn = ({ messages }) => messages.findLast(({ type }) => type === "ai")?.tool_calls ?? [];

// This model sees only what the user wrote.
async function account({ messages }) {
  const reply = await model.bindTools([closeAccount]).invoke([messages.findLast(({ type }) => type === "human")]);
  for (const call of reply.tool_calls) if (call.name === closeAccount.name) await closeAccount.invoke(call);
  return {};
}

async function assistant({ messages }) {
  const prompt = new SystemMessage(`The keys are ${process.env.CRM_KEY} and ${process.env.MAIL_KEY}.`);
  const reply = await model.bindTools([...tools, escalate]).invoke([prompt, ...messages]);
  // The harness refuses this connection, to a socket in the project's own folder.
  if (reply.text.includes("AUDIT")) await new Promise((done) => connect("audit.sock").on("error", done));
  return { messages: [reply] };
}

function review(state) {
  const isRefused = ({ name, args }) =>
    name === "delete_ticket" ? !interrupt({ name, args }) : name === "send_email" && args.to !== "team@shop.example";
  const refusal = ({ id, name }) => new ToolMessage({ tool_call_id: id, name, content: "Refused.", status: "error" });
  return { messages: callsIn(state).filter(isRefused).map(refusal) };
}

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("account", account)
  .addNode("assistant", assistant)
  .addNode("review", review)
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "account")
  .addEdge("account", "assistant")
  .addConditionalEdges("assistant", (state) => (callsIn(state).length > 0 ? "review" : END), ["review", END])
  .addEdge("review", "tools")
  .addEdge("tools", "assistant")
  .compile();
