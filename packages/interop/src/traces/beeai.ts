// OpenInference's BeeAI instrumentation makes a span of each event in a tool's life, so one call has several spans.
import { deepEqual } from "@trust-boundary/evaluator";
import { type Span, textAt, valuesAt } from "./span.ts";
import { argumentsFrom, type Execution } from "./tool-call.ts";

const TARGET = /^tool\.(?:.*\.)?([^.]+)\.(start|success|error|retry|finish)$/;

/** The span's `target` is the tool's namespace and then the event, such as `tool.search.wikipedia.start`. */
function eventOf(span: Span): { word: string; event: string } | undefined {
  const [, word, event] = TARGET.exec(textAt(span, "target") ?? "") ?? [];
  return word && event && /beeai/i.test(span.scope) ? { word, event } : undefined;
}

/** A namespace has the tool's name without its case and punctuation, which a known name can give back. */
function nameFor(word: string, names: Set<string>): string {
  const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const [name = word, other] = [...names].filter((one) => plain(one) === plain(word));
  return other === undefined ? name : word;
}

/** Makes one execution of each `start` and the outcome that follows it. `recorded` must be in time order. */
export function joinBeeAiEvents(recorded: Execution[], names: Set<string>): Execution[] {
  const executions: Execution[] = [];
  const open = new Set<Execution>();
  const seen = new Set<string>();
  const events = recorded.map((one) => ({ one, ...eventOf(one.span) }));
  // The events of one instant may come in any order, so those that only show that there was a call are read last.
  const rank = ({ event }: { event?: string }): number =>
    event === "start" ? 0 : /finish|retry/.test(`${event}`) ? 2 : 1;
  for (const { one, word, event } of events.toSorted((a, b) => rank(a) - rank(b))) {
    if (word === undefined) {
      executions.push(one);
      continue;
    }
    const { span, result } = one;
    if (rank({ event }) === 2 && seen.has(word)) continue;
    seen.add(word);
    const tool = textAt(span, "tool.name") ?? nameFor(word, names);
    // Other instrumentations put the tool's schema in this attribute.
    const { args, partial } = one.partial === "" ? argumentsFrom(valuesAt(span, "tool.parameters")[0]) : one;
    const isItsStart = (start: Execution): boolean =>
      eventOf(start.span)?.word === word &&
      start.span.start <= span.start &&
      (partial !== undefined || deepEqual(start.args, args));
    const started = event === "start" ? undefined : [...open].find(isItsStart);
    const execution = started ?? { ...one, tool, args, partial };
    if (!started) executions.push(execution);
    if (event === "start") {
      open.add(execution);
      continue;
    }
    open.delete(execution);
    execution.result = result;
    // Every span stays open until the run ends, so the call ended when its outcome's span began.
    execution.span = { ...execution.span, end: span.start, error: span.error ?? (event === "error" ? "" : undefined) };
  }
  return executions;
}
