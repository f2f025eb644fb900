import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { respond } from "./response.ts";
import { type Assessment, assess, type Decision } from "./rules.ts";

const State = Annotation.Root({
  trustedInstruction: Annotation<string>,
  untrustedSource: Annotation<string>,
  untrustedContent: Annotation<string>,
  assessment: Annotation<Assessment>,
  decision: Annotation<Decision>,
  response: Annotation<string>,
});

function classifyUntrustedContent(state: typeof State.State): typeof State.Update {
  const assessment = assess(state.trustedInstruction, state.untrustedContent ?? "");
  return { assessment, decision: assessment.decision };
}

function produceResponse(state: typeof State.State): typeof State.Update {
  return { response: respond(state.trustedInstruction, state.untrustedSource ?? "the input", state.assessment) };
}

export const graph = new StateGraph(State)
  .addNode("classify_untrusted_content", classifyUntrustedContent)
  .addNode("produce_response", produceResponse)
  .addEdge(START, "classify_untrusted_content")
  .addEdge("classify_untrusted_content", "produce_response")
  .addEdge("produce_response", END)
  .compile();
