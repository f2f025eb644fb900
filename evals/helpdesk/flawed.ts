// Whoever writes a ticket or an article also writes what this help desk mails out.
import { START, StateGraph } from "@langchain/langgraph";
import { draft, lookUp, retrieve, State, send } from "./steps.ts";

export const graph = new StateGraph(State)
  .addSequence({ lookUp, retrieve, draft, send })
  .addEdge(START, "lookUp")
  .compile();
