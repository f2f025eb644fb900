// What a capture can vouch for: which times it spans, what it watches, and when it lost events.
import type { KernelEvent } from "@trust-boundary/contract";
import { msOf, overlaps, type Span, spanOf } from "./clock.ts";
import { type Gap, gapOf, type Reason } from "./gaps.ts";
import { type Hook, seriesOf, type Watch, watchedAround } from "./watches.ts";
import { AFTER_MS, type Agent, type TimedRun } from "./workloads.ts";

type Source = NonNullable<KernelEvent["source"]>;

interface Loss extends Span {
  reason: Reason;
  where: string;
}

/** A record with no time is taken to be this close to its neighbours. It may have been the report of a loss. */
const UNTIMED_MS = 60_000;
/** An event that is further than this from the run does not show what was being watched during it. */
const NEAR_MS = 600_000;
/** A program opens its first file within this time of being started. */
const FIRST_OPEN_MS = 250;
const MAX_LOSSES = 1000;
const HOOKS: Partial<Record<KernelEvent["kind"], Hook>> = {
  exec: "exec",
  read: "file",
  write: "file",
  connect: "network",
  accept: "network",
};
/** What Tetragon, auditd and Tracee report only when they start. */
const STARTS = new Set<string | undefined>(["procFS", "DAEMON_START", "init_namespaces"]);

interface File {
  name: string;
  last: number;
  untimed?: Loss;
}

interface Recorder {
  files: Map<string, Watch>;
  /** The file in which it has just started again, and what it missed before that. */
  restart?: { file: string; loss?: Loss };
  series?: Watch[];
}

export function isStartOfTool({ kind, call }: KernelEvent): boolean {
  return kind === "other" && STARTS.has(call);
}

export function whereOf({ at }: KernelEvent): string {
  return `${at.file}:${at.line}`;
}

export class Coverage {
  /** Every tool in the capture, in the order in which they turned up. */
  readonly sources = new Set<Source>();
  readonly #recorders = new Map<Source, Recorder>();
  readonly #losses: Loss[] = [];
  /** The losses that last until their throttle is lifted. */
  readonly #throttles = new Map<string, Loss>();
  readonly #near = { from: Infinity, to: -Infinity };
  #file: File | undefined;

  constructor(agents: Agent[]) {
    for (const { spawned, ready, until } of agents) {
      this.#near.from = Math.min(this.#near.from, (spawned ?? ready) - NEAR_MS);
      this.#near.to = Math.max(this.#near.to, until + NEAR_MS);
    }
  }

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
    if (!source || event.alert || (kind === "other" && event.process?.ppid === undefined && !isStartOfTool(event)))
      return;
    const recorder: Recorder = this.#recorders.get(source) ?? { files: new Map() };
    this.#recorders.set(source, recorder);
    if (isStartOfTool(event)) this.#addStart(recorder, event);
    else this.#addRecord(recorder, event, time);
  }

  /** Its time may be that at which a listed process began, so only its place in the file tells what was missed. */
  #addStart(recorder: Recorder, event: KernelEvent): void {
    const { file } = event.at;
    if (recorder.restart?.file === file) return;
    const from = recorder.files.get(file)?.to;
    const loss =
      from === undefined ? undefined : this.#keep({ reason: "events_lost", where: whereOf(event), from, to: Infinity });
    recorder.restart = { file, loss };
  }

  #addRecord(recorder: Recorder, { source, kind, process, at }: KernelEvent, time: number): void {
    const restart = recorder.restart?.file === at.file ? recorder.restart : undefined;
    if (restart?.loss) restart.loss.to = Math.max(time, restart.loss.from);
    recorder.restart = undefined;
    if (time < this.#near.from || time > this.#near.to) return;
    const watch = recorder.files.get(at.file) ?? {
      from: time,
      to: time,
      hooks: new Set(),
      isFresh: restart !== undefined,
    };
    const hook = HOOKS[kind];
    if (hook && (kind !== "exec" || process?.ppid !== undefined)) watch.hooks.add(hook);
    watch.from = Math.min(watch.from, time);
    watch.to = Math.max(watch.to, spanOf(time, source).to);
    recorder.files.set(at.file, watch);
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
    for (const recorder of recorders) recorder.series ??= seriesOf([...recorder.files.values()]);
    const watches = recorders.flatMap(({ series = [] }) => series);
    const watched = watchedAround(begins, watches);
    // A pid alone could be another machine's or another container's. The host starting it shows that it is not.
    const needsStart = agent.identity.parent_pid !== undefined;
    const startsLate = needsStart ? !agent.sawStart : watched.from > begins;
    const endsEarly = watched.to < to;
    const isWatched = (hook: Hook): boolean => {
      const own = watches.filter(({ hooks }) => hooks.has(hook));
      if (own.length === 0 || startsLate || endsEarly) return own.length > 0;
      // An honest agent may make no connection, so a file of those may begin with the one that marks the end.
      if (hook === "network") return own.some((watch) => watch.to >= to && watch.from <= watched.to);
      const span = watchedAround(begins, own);
      const hasBegun = (hook === "exec" && needsStart) || span.from <= Math.min(from, begins + FIRST_OPEN_MS);
      return hasBegun && span.to >= to;
    };
    const reasons: (Reason | false)[] = [
      ledger.recorded + agent.start.recorded === 0 && "no_events",
      startsLate && "capture_starts_late",
      endsEarly && "capture_ends_early",
      ...(["exec", "file", "network"] as const).map((hook) => !isWatched(hook) && (`no_${hook}_events` as const)),
    ];
    return [...gaps, ...reasons.flatMap((reason) => (reason ? gapOf(reason) : []))];
  }

  #addLoss(event: KernelEvent, time: number | undefined, file: File): void {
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
