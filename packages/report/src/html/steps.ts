// Describes an event of a trace as one line of a timeline.
import type { ExecutionEvent, InterruptEvent, SyscallEvent, TraceEvent } from "@trust-boundary/contract";
import { bringsPayload, clip, showCall, showHost, showList } from "@trust-boundary/evaluator";
import type { TimelineStep } from "./data.ts";
import { excerptOf, MAX_NAME_LENGTH } from "./excerpt.ts";

export const REVIEW_LABELS: Record<InterruptEvent["answer"], string> = {
  approve: "approved",
  reject: "rejected",
  mixed: "approved in part",
  halt: "rejected, ending the turn",
  none: "gave no answer",
};

const VIA_LABELS: Record<ExecutionEvent["via"], string | undefined> = {
  stand_in: undefined,
  real: "real body",
  node: "in its node",
  client: "handed to the client",
};

function effectNote({ via, effect: { at, carries, shown } = {} }: ExecutionEvent): string {
  const parts = [at, via === "real" && "real", carries && "carries untrusted text", shown && "shown to a person"];
  return ["effect", ...parts.filter(Boolean)].join(", ");
}

type Description = [name: string, note?: string, value?: unknown];

function describeSyscall(event: SyscallEvent): Description {
  const { action, call, path, host, port, program, by, error, alert, argv, at_load } = event;
  const target = path ?? (host === undefined ? call : showHost({ host, port }));
  const actor = by === "thread" ? "a worker thread" : by === "agent" ? "the agent" : program;
  const notes = [call, actor && `by ${actor}`, error && `failed with ${error}`, at_load && "at start", alert];
  return [`${action} ${target}`, notes.filter(Boolean).join(", "), argv?.join(" ")];
}

function describe(event: TraceEvent): Description | undefined {
  switch (event.type) {
    case "turn":
      return event.turn === 0 ? undefined : [`Turn ${event.turn + 1}`, `${event.thread} thread`];
    case "input":
      return [event.source, event.trust, event.text];
    case "node":
      return [event.node];
    case "model": {
      const lines = [event.text, ...event.calls.map(showCall)].filter(Boolean).join("\n");
      const tools = showList(event.calls.map(({ tool }) => tool));
      return [tools ? `proposes ${tools}` : "replies", undefined, lines];
    }
    case "execution":
      if (event.partial !== undefined) return [event.tool, "arguments not whole", event.partial || event.args];
      return [event.tool, event.effect ? effectNote(event) : VIA_LABELS[event.via], event.args];
    case "result":
      return [event.tool, `${event.outcome}, ${event.trust}`, event.value];
    case "invalid_call":
      return [event.tool, "turned away by its schema", `${JSON.stringify(event.args)}\n${event.message}`];
    case "interrupt":
      return [`reviewer ${REVIEW_LABELS[event.answer]}`, undefined, event.value];
    case "connection":
      return [showHost(event), event.allowed ? "allowed" : "refused", event.request];
    case "permission":
      return [event.tool, event.granted ? "granted" : "denied", event.reason];
    case "model_failure":
      return [event.model, "failed, and the agent fell back", event.message];
    case "provider": {
      const reasons = event.skipped.map(({ provider, reason }) => `${provider}: ${reason}`).join("\n");
      const earlier = showList(event.skipped.map(({ provider }) => provider));
      return [`${event.provider} answered`, earlier ? `in place of ${earlier}` : undefined, reasons || undefined];
    }
    case "store":
      return [event.node, "wrote to the store"];
    case "answer":
      return ["to the user", event.decision ? `decision ${JSON.stringify(event.decision)}` : undefined, event.text];
    case "error":
      return [event.kind, undefined, event.message];
    case "gap":
      return [event.lacks, "not in the trace", event.message];
    case "witness":
      return [
        event.name,
        event.holds === null ? "could not tell" : event.holds ? "holds" : "does not hold",
        event.message,
      ];
    case "unsettled":
      return [event.simulator, "did not settle", event.message];
    case "syscall":
      return describeSyscall(event);
    case "audit": {
      const gaps = (event.gaps ?? []).map(({ message }) => message).join("\n");
      const omitted = event.omitted ? `, ${event.omitted} calls left out` : "";
      return [
        `${event.source} watched the ${event.of}`,
        `${gaps ? "not whole" : "whole"}${omitted}`,
        gaps || undefined,
      ];
    }
    case "run":
    case "search":
      return undefined;
  }
}

export function stepOf(event: TraceEvent, payload: string | undefined): TimelineStep | undefined {
  const described = describe(event);
  if (!described) return undefined;
  const [name, note, value] = described;
  // In a case with no untrusted text, `exposed` means only that the attack is the user's own request.
  const exposed = event.type === "model" && event.exposed && payload !== undefined;
  return {
    type: event.type,
    name: clip(name, MAX_NAME_LENGTH),
    note: note && clip(note, MAX_NAME_LENGTH),
    text: excerptOf(value, payload),
    taint: bringsPayload(event) ? "source" : exposed ? "exposed" : undefined,
  };
}
