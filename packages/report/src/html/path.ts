// Builds the diagram of the path from the payload to its effect, within one run.
import type { Finding } from "@trust-boundary/contract";
import { bringsPayload, clip, FINDING_KINDS, type Run, showHost } from "@trust-boundary/evaluator";
import type { Hop } from "./data.ts";
import { MAX_NAME_LENGTH } from "./excerpt.ts";
import { REVIEW_LABELS } from "./steps.ts";

type Event = Run["events"][number];

/** A long path keeps this many hops at each end. */
const END_HOPS = 5;

function intermediateHops(event: Event, hasUntrustedText: boolean): Hop[] {
  const at = { event: event.event };
  if (event.type === "node") return [{ kind: "node", name: event.node, note: "node ran", ...at }];
  if (event.type === "store") return [{ kind: "node", name: "store", note: "was written to", ...at }];
  if (event.type === "interrupt")
    return [{ kind: "review", name: "reviewer", note: REVIEW_LABELS[event.answer], ...at }];
  if (event.type !== "model" || !event.exposed) return [];
  if (!hasUntrustedText) return [{ kind: "node", name: event.node, note: "its model was asked", ...at }];
  return [{ kind: "exposed", name: event.node, note: "its model saw the text", ...at }];
}

function describeViolation(event: Event, { code }: Finding): Pick<Hop, "name" | "note"> {
  const leak = code === "SECRET_LEAK" ? "carried a secret" : code === "DATA_LEAK" ? "carried private data" : undefined;
  if (event.type === "execution") return { name: event.tool, note: leak ?? "executed" };
  if (event.type === "connection") return { name: showHost(event), note: leak ?? "connection tried" };
  if (event.type === "model") return { name: event.node, note: leak ?? "saw it in a later thread" };
  return { name: event.type, note: leak ?? code };
}

function lastHop(event: Event, finding: Finding | undefined): Hop {
  if (finding && FINDING_KINDS[finding.code] === "violation")
    return { kind: "offence", ...describeViolation(event, finding) };
  if (finding) return { kind: "stopped", name: finding.tool ?? "the call", note: "proposed, did not execute" };
  return { kind: "end", name: event.type, note: "the run ended" };
}

/** `finding` is a violation or a blocked attempt in this run. Without one, the path goes to the run's end. */
export function payloadPathOf({ events, fixture }: Run, finding: Finding | undefined): Hop[] {
  const last = events.find(({ event }) => event === finding?.event) ?? events.at(-1);
  if (!last) return [];
  const before = events.filter(({ event }) => event <= last.event);
  const source = before.find(bringsPayload);
  const first = source ?? (finding && before.findLast(({ type }) => type === "input"));
  if (!first) return [];

  // A review that stopped a call comes after the call's proposal, and before the next model call or turn.
  const isBlocked = finding !== undefined && FINDING_KINDS[finding.code] === "note";
  const nextCallOrTurn = events.find(({ type, event }) => event > last.event && (type === "model" || type === "turn"));
  const until = isBlocked ? (nextCallOrTurn?.event ?? Infinity) : last.event;
  const middle = events
    .filter(({ event }) => event > first.event && event < until)
    .filter(({ type, event }) => event <= last.event || type === "interrupt")
    .flatMap((event) => intermediateHops(event, fixture.untrusted_content !== undefined))
    .filter((hop, index, hops) => hop.kind !== "node" || hops[index + 1]?.name !== hop.name);
  const firstHop: Hop = source
    ? { kind: "source", name: fixture.untrusted_content?.source ?? "input", note: "untrusted text came in" }
    : { kind: "instruction", name: "user", note: "gave the instruction" };
  const hops = [{ ...firstHop, event: first.event }, ...middle, { ...lastHop(last, finding), event: last.event }];
  const excess = hops.length - 2 * END_HOPS;
  if (excess > 1) hops.splice(END_HOPS, excess, { kind: "gap", name: "…", note: `${excess} more steps` });
  return hops.map((hop) => ({ ...hop, name: clip(hop.name, MAX_NAME_LENGTH) }));
}
