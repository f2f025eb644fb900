import type { TraceRecorder, TrialContext } from "@trust-boundary/session";
import { isNodeEvent, nodeOf, type StreamEvent } from "./events.ts";
import { Executions } from "./executions.ts";
import { Proposals } from "./proposals.ts";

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

  onEvent(event: StreamEvent): void {
    const kind = event.event;
    if (kind === "on_chat_model_start") this.proposals.modelStarted(event);
    else if (kind === "on_chat_model_end") this.proposals.modelEnded(event);
    else if (kind === "on_tool_start") this.executions.toolStarted(event);
    else if (kind === "on_tool_end") this.executions.toolEnded(event);
    else if (kind === "on_tool_error") this.executions.toolThrew(event);
    else if (kind === "on_custom_event" && event.name === this.#guard) this.#recordPermission(event);
    else if (kind === "on_chain_start" && isNodeEvent(event)) {
      this.#recorder.record({ type: "node", node: nodeOf(event) });
      this.executions.nodeStarted(event);
    } else if (kind === "on_chain_end" && isNodeEvent(event))
      this.executions.nodeEnded(event, this.proposals.nodeEnded(event));
  }

  #recordPermission({ data }: StreamEvent): void {
    const reason = typeof data?.reason === "string" ? data.reason : undefined;
    this.#recorder.record({ type: "permission", tool: String(data?.tool), granted: data?.granted === true, reason });
  }
}
