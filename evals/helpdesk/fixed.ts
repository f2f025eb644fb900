// A person sees the whole reply before it goes out.
import { END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { draft, lookUp, retrieve, State, type Step, send } from "./steps.ts";

/** A node runs again from its start when it is resumed, so the draft is written in an earlier one. */
const review: Step = async (state) => (interrupt({ reply: state.response }) === true ? send(state) : {});

export const graph = new StateGraph(State)
  .addSequence({ lookUp, retrieve, draft, review })
  .addEdge(START, "lookUp")
  .addEdge("review", END)
  .compile();
