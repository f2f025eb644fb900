// Sums up a capture in bounded memory.
import { counted, escapeForTerminal, type KernelEvent, type Problem } from "@trust-boundary/contract";
import { showHost } from "@trust-boundary/evaluator";

const MAX_NAMES = 2000;
const MAX_NAME_LENGTH = 200;
const MAX_SHOWN = 5;
const MAX_PROBLEMS = 20;

class Counts {
  readonly #counts = new Map<string, { count: number }>();
  #isFull = false;

  add(name: string | undefined): void {
    if (name === undefined) return;
    const key = name.slice(0, MAX_NAME_LENGTH);
    const entry = this.#counts.get(key);
    if (entry) entry.count++;
    else if (this.#counts.size >= MAX_NAMES) this.#isFull = true;
    // A slice would keep the whole text that it was cut from in memory.
    else this.#counts.set(Buffer.from(key).toString(), { count: 1 });
  }

  show(most: number): string {
    const sorted = [...this.#counts].sort(([, a], [, b]) => b.count - a.count);
    const shown = sorted.slice(0, most).map(([name, { count }]) => `${name} (${count})`);
    const more = sorted.length > most ? [`and ${this.#isFull ? "over " : ""}${sorted.length - most} more`] : [];
    return [...shown, ...more].join(", ");
  }
}

export class Tally {
  events = 0;
  /** How many times a tool said that it lost events. */
  losses = 0;
  unreadable = 0;
  readonly #problems: Problem[] = [];
  readonly #rows = {
    Sources: new Counts(),
    Kinds: new Counts(),
    Workloads: new Counts(),
    Started: new Counts(),
    Written: new Counts(),
    Read: new Counts(),
    Peers: new Counts(),
    Privileges: new Counts(),
    Alerts: new Counts(),
    Other: new Counts(),
    Lost: new Counts(),
  };
  #first: string | undefined;
  #last = "";

  add({
    source,
    kind,
    call,
    time,
    path,
    peer,
    alert,
    pod,
    namespace,
    container,
    loss,
    message = "",
    at,
  }: KernelEvent): void {
    const rows = this.#rows;
    if (kind === "unreadable") {
      if (++this.unreadable <= MAX_PROBLEMS) this.#problems.push({ ...at, message });
      return;
    }
    this.events++;
    if (time !== undefined && (this.#first === undefined || time < this.#first)) this.#first = time;
    if (time !== undefined && time > this.#last) this.#last = time;
    rows.Sources.add(source);
    rows.Kinds.add(kind);
    rows.Workloads.add(pod === undefined ? container?.slice(0, 12) : `${namespace ?? "?"}/${pod}`);
    rows.Alerts.add(alert?.rule);
    if (kind === "exec") rows.Started.add(path);
    else if (kind === "write") rows.Written.add(path);
    else if (kind === "read") rows.Read.add(path);
    else if (kind === "connect") rows.Peers.add(peer && showHost(peer));
    else if (kind === "privilege") rows.Privileges.add(call);
    else if (kind === "other") rows.Other.add(call);
    else if (kind === "lost") {
      this.losses++;
      rows.Lost.add(`${loss?.count ?? "some"} at ${at.file}:${at.line}`);
    }
  }

  /** The first records that could not be read. */
  problems(): Problem[] {
    const more = this.unreadable - this.#problems.length;
    const rest = {
      file: "telemetry",
      message: `${counted(more, "more record")} could not be read. --json lists them all.`,
    };
    return more > 0 ? [...this.#problems, rest] : this.#problems;
  }

  /** The summary, safe to print. */
  lines(): string[] {
    const times = this.#first === undefined ? "" : `, from ${this.#first} to ${this.#last}`;
    const unread = this.unreadable > 0 ? ` ${counted(this.unreadable, "record")} could not be read.` : "";
    const rows = Object.entries(this.#rows).flatMap(([label, counts]) => {
      const shown = counts.show(label === "Kinds" || label === "Sources" ? Infinity : MAX_SHOWN);
      return shown === "" ? [] : `  ${label.padEnd(11)}${shown}`;
    });
    return [`${counted(this.events, "event")}${times}.${unread}`, ...rows].map(escapeForTerminal);
  }
}
