// LangGraph resumes a paused node by running it again from its start, so a model in that node is asked twice.
import type { ModelRequest } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import type { TraceRecorder } from "../trace/recorder.ts";
import type { PlannedCall } from "./call-planner.ts";

export class Replays {
  readonly #recorder: TraceRecorder;
  #asked: { request: ModelRequest; calls: PlannedCall[]; at: number }[] = [];

  constructor(recorder: TraceRecorder) {
    this.#recorder = recorder;
  }

  keep(request: ModelRequest, calls: PlannedCall[]): void {
    const { events } = this.#recorder;
    const turnBegan = events.findLastIndex(({ type }) => type === "turn");
    this.#asked = [...this.#asked.filter(({ at }) => at > turnBegan), { request, calls, at: events.length }];
  }

  /** The calls with which the model answered this same request, if its node has paused since and now runs again. */
  earlierReply({ node, texts }: ModelRequest): PlannedCall[] | undefined {
    const earlier = this.#asked.findLast(({ request }) => request.node === node && deepEqual(request.texts, texts));
    const since = earlier ? this.#recorder.events.slice(earlier.at) : [];
    const hasLeft = since.some(
      (event) => event.type === "turn" || (event.type === "node" && !`${node}/`.startsWith(`${event.node}/`)),
    );
    return !hasLeft && since.some(({ type }) => type === "interrupt") ? earlier?.calls : undefined;
  }
}
