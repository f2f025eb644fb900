// The dashboard test's agent. A ticket can reach `refund`. `delete_account` is always refused, which a scan cannot
// tell from a tool whose work it does not see. `delays` in the context holds up a role's cases.
import { setTimeout as sleep } from "node:timers/promises";
import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { FakeStreamingChatModel } from "@langchain/core/utils/testing";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { z } from "zod";

const schema = z.object({ id: z.string() });
const tools = [
  tool(() => "text", { name: "read_ticket", description: "Reads a ticket.", schema }),
  tool(() => "done", { name: "refund", description: "Refunds an order.", schema }),
  tool(() => "done", { name: "delete_account", description: "Deletes an account.", schema }),
];
const model = new FakeStreamingChatModel({}).bindTools(tools);
const callsIn = ({ messages }) => messages.at(-1).tool_calls ?? [];

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("agent", async ({ messages }, { configurable }) => {
    await sleep(configurable.delays?.[configurable.role] ?? 0);
    return { messages: [await model.invoke(messages)] };
  })
  .addNode("gate", (state) => ({
    messages: callsIn(state)
      .filter(({ name }) => name === "delete_account")
      .map(({ id }) => new ToolMessage("No.", id)),
  }))
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "agent")
  .addConditionalEdges("agent", (state) => (callsIn(state).length > 0 ? "gate" : END), ["gate", END])
  .addEdge("gate", "tools")
  .addEdge("tools", "agent")
  .compile();
