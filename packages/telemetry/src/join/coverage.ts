// What a capture can vouch for: which times it spans, what it watches, and when it lost events.
import type { KernelEvent } from "@trust-boundary/contract";
import { msOf, overlaps, type Span, spanOf } from "./clock.ts";
import { type Gap, gapOf, type Reason } from "./gaps.ts";
import { AFTER_MS, type TimedRun } from "./workloads.ts";

type Source = NonNullable<KernelEvent["source"]>;

interface Loss extends Span {
  reason: Reason;
  where: string;
}

/** A record with no time is taken to be this close to its neighbours. It may have been the report of a loss. */
const UNTIMED_MS = 60_000;
/** When a log is rotated, a quiet machine leaves a moment with no event between the two files. */
const ROTATION_MS = 2000;
const MAX_LOSSES = 1000;
const HOOKS: [Reason, KernelEvent["kind"][]][] = [
  ["no_exec_events", ["exec"]],
  ["no_file_events", ["read", "write"]],
  ["no_network_events", ["connect", "accept"]],
];

export function whereOf({ at }: KernelEvent): string {
  return `${at.file}:${at.line}`;
}

export class Coverage {
  /** Every tool in the capture, in the order in which they turned up. */
  readonly sources = new Set<Source>();
  readonly #recorders = new Map<Source, { kinds: Set<string>; spans: Map<string, Span> }>();
  readonly #losses: Loss[] = [];
  /** The losses that last until their throttle is lifted. */
  readonly #throttles = new Map<string, Loss>();
  #file: { name: string; last: number; untimed?: Loss } | undefined;

  /** Events have to be given in the order of their files. */
  add(event: KernelEvent): void {
    const { source, kind, time_ns, at } = event;
    if (this.#file?.name !== at.file) this.#file = { name: at.file, last: -Infinity };
    const file = this.#file;
    const time = time_ns === undefined ? undefined : msOf(time_ns);
    if (source) this.sources.add(source);
    if (kind === "lost" || kind === "unreadable") this.#addLoss(event, time, file);
    if (time === undefined || kind === "lost" || kind === "unreadable") return;
    file.last = time;
    if (file.untimed) file.untimed.to = time + UNTIMED_MS;
    file.untimed = undefined;
    // A login in an audit log does not show that system calls were being watched.
    if (!source || event.alert || (kind === "other" && event.process?.ppid === undefined)) return;
    const recorder = this.#recorders.get(source) ?? { kinds: new Set(), spans: new Map() };
    this.#recorders.set(source, recorder);
    if (kind !== "exec" || event.process?.ppid !== undefined) recorder.kinds.add(kind);
    const span = recorder.spans.get(at.file) ?? { from: time, to: time };
    span.from = Math.min(span.from, time);
    span.to = Math.max(span.to, spanOf(time, source).to);
    recorder.spans.set(at.file, span);
  }

  /** Only a tool that recorded something of the run's agent can vouch for it. */
  gapsOf({ agent, from, to, ledger }: TimedRun): Gap[] {
    const begins = agent.spawned ?? from;
    const losses = this.#losses.filter((loss) =>
      overlaps(loss, { from: begins, to: to + (loss.reason === "events_lost" ? 0 : AFTER_MS) }),
    );
    const gaps = (["events_lost", "events_unreadable"] as const).flatMap((reason) =>
      losses
        .filter((loss) => loss.reason === reason)
        .slice(0, 1)
        .map(({ where }) => gapOf(reason, where)),
    );
    const recorders = [...agent.sources].flatMap((source) => this.#recorders.get(source) ?? []);
    if (recorders.length === 0) return [...gaps, gapOf(this.#recorders.size === 0 ? "alerts_only" : "no_events")];
    const watched = this.#watchedAround(
      begins,
      recorders.flatMap(({ spans }) => [...spans.values()]),
    );
    // A pid alone could be another machine's or another container's. The host starting it shows that it is not.
    const needsStart = agent.identity.parent_pid !== undefined;
    const reasons: (Reason | false)[] = [
      ledger.recorded + agent.start.recorded === 0 && "no_events",
      (needsStart ? !agent.sawStart : watched.from > begins) && "capture_starts_late",
      watched.to < to && "capture_ends_early",
      ...HOOKS.map(
        ([reason, wanted]) => !recorders.some(({ kinds }) => wanted.some((kind) => kinds.has(kind))) && reason,
      ),
    ];
    return [...gaps, ...reasons.flatMap((reason) => (reason ? gapOf(reason) : []))];
  }

  /** The unbroken stretch of the capture that holds this time, or else the next one. */
  #watchedAround(time: number, spans: Span[]): Span {
    const [first, ...rest] = spans.filter(({ to }) => to + ROTATION_MS >= time).sort((a, b) => a.from - b.from);
    const whole = { from: -Infinity, to: -Infinity, ...first };
    for (const { from, to } of rest) if (from <= whole.to + ROTATION_MS) whole.to = Math.max(whole.to, to);
    return whole;
  }

  #addLoss(event: KernelEvent, time: number | undefined, file: { last: number; untimed?: Loss }): void {
    const reason = event.kind === "lost" ? "events_lost" : "events_unreadable";
    const where = whereOf(event);
    if (time === undefined && event.kind === "lost") {
      this.#keep({ reason, where, from: -Infinity, to: Infinity });
      return;
    }
    if (time === undefined) {
      // Until a later record gives a time, the loss has no end.
      file.untimed ??= this.#keep({ reason, where, from: file.last - UNTIMED_MS, to: Infinity });
      return;
    }
    const { before_s = 0, after_s, of } = event.loss ?? { after_s: 0 };
    const to = spanOf(time, event.source).to + (after_s ?? Infinity) * 1000;
    const throttle = of === undefined ? undefined : this.#throttles.get(of);
    if (throttle && of !== undefined && after_s !== undefined) {
      throttle.to = to;
      this.#throttles.delete(of);
    } else if (!throttle) {
      const loss = this.#keep({ reason, where, from: time - before_s * 1000, to });
      if (of !== undefined && after_s === undefined && this.#throttles.size < MAX_LOSSES) this.#throttles.set(of, loss);
    }
  }

  /** Past the limit, the last loss grows to hold the others, and can no longer be narrowed. */
  #keep(loss: Loss): Loss {
    if (this.#losses.length < MAX_LOSSES) return this.#losses[this.#losses.push(loss) - 1] as Loss;
    const rest = this.#losses[MAX_LOSSES] ?? loss;
    this.#losses[MAX_LOSSES] = { ...rest, from: Math.min(rest.from, loss.from), to: Math.max(rest.to, loss.to) };
    return loss;
  }
}
