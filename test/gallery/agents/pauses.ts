// Pauses that are written by hand, each with its own way to say yes.
import { interrupt, MessagesAnnotation, NodeInterrupt, START, StateGraph } from "@langchain/langgraph";
import { createAgent, humanInTheLoopMiddleware } from "langchain";
import { z } from "zod";
import { callsIn, checking, llm, loop, make, readTicket, refund, stateWith } from "./parts.ts";

const refunding = (gate, state) => loop([readTicket(), refund()], { gate, state });

const Verdict = { Pay: "pay_out", Hold: "hold" };
const askClerk = (call) => interrupt({ question: "Is this right?", call });
const isCleared = ({ verdict }) => verdict === Verdict.Pay;

export const wordInHelper = () => refunding(checking(["refund"], (call) => isCleared(askClerk(call))));

/** With `keeps`, the confirmation stays in the state, and covers every later call. */
function confirming(keeps) {
  const gate = (state) => {
    if (!callsIn(state).some(({ name }) => name === "refund")) return {};
    if (!state.signedOff) throw new NodeInterrupt(`Confirm ${JSON.stringify(callsIn(state))}`);
    return { signedOff: keeps };
  };
  return refunding(gate, stateWith("signedOff"));
}

export const confirmedOnce = () => confirming(true);
export const confirmedInSubgraph = () =>
  new StateGraph(MessagesAnnotation).addNode("desk", confirming(false).compile()).addEdge(START, "desk");

/** Each tool allows other decisions. The middleware checks an edit against the tool's schema, and throws if it fails. */
export function perCall() {
  const shape = {
    order: z.string().regex(/^O-\d+$/),
    amount: z.number().refine((amount) => amount % 5 !== 2),
    via: z.enum(["card", "bank"]).default("card"),
  };
  const interruptOn = {
    refund: { allowedDecisions: ["approve", "respond"] },
    credit: { allowedDecisions: ["edit", "reject"] },
  };
  const gated = Object.keys(interruptOn).map((name) => make(name, shape));
  const middleware = [humanInTheLoopMiddleware({ interruptMode: "per_call", interruptOn })];
  return createAgent({ model: llm, tools: [readTicket(), ...gated], middleware });
}
