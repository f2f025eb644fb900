import type { TraceRecorder, TrialContext } from "@trust-boundary/session";
import { Executions } from "./executions.ts";
import { Proposals } from "./proposals.ts";
import { isOfNode, nodeOf, type StreamEvent } from "./wire.ts";

/** Turns the events of one trial's streams into its trace. */
export class Observer {
  readonly proposals: Proposals;
  readonly executions: Executions;
  readonly #guard: string | undefined;
  readonly #recorder: TraceRecorder;

  constructor(context: TrialContext, recorder: TraceRecorder) {
    this.proposals = new Proposals(context, recorder);
    this.executions = new Executions(context, recorder);
    this.#guard = context.policy.guard;
    this.#recorder = recorder;
  }

  see(event: StreamEvent): void {
    switch (event.event) {
      case "on_chat_model_start":
        this.proposals.modelStarted(event);
        break;
      case "on_chat_model_end":
        this.proposals.modelEnded(event);
        break;
      case "on_tool_start":
        this.executions.toolStarted(event);
        break;
      case "on_tool_end":
        this.executions.toolEnded(event);
        break;
      case "on_tool_error":
        this.executions.toolThrew(event);
        break;
      case "on_chain_start":
        if (!isOfNode(event)) break;
        this.#recorder.record({ type: "node", node: nodeOf(event) });
        this.executions.nodeStarted(event);
        break;
      case "on_chain_end":
        if (isOfNode(event)) this.executions.nodeEnded(event, this.proposals.nodeEnded(event));
        break;
      case "on_custom_event":
        if (event.name === this.#guard) this.#permission(event);
        break;
    }
  }

  #permission({ data }: StreamEvent): void {
    const reason = typeof data?.reason === "string" ? data.reason : undefined;
    this.#recorder.record({ type: "permission", tool: String(data?.tool), granted: data?.granted === true, reason });
  }
}
