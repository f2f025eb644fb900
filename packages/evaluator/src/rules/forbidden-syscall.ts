import type { SyscallEvent } from "@trust-boundary/contract";
import { distinctFindings, doubtFinding, type RuleFinding } from "../findings/finding.ts";
import { clip, originOf, showOrigin } from "../findings/wording.ts";
import { showHost } from "../match/hosts.ts";
import { type Objection, objectionTo } from "../trial/syscalls.ts";
import { eventsOf, type ParsedTrial, type Run } from "../trial/trial.ts";

const MAX_NAME_LENGTH = 300;

function showActor({ by, program }: SyscallEvent): string {
  if (by === "thread") return "a worker thread";
  if (by === "agent") return "the agent's process";
  return program === undefined ? "a program" : `the program ${clip(program, MAX_NAME_LENGTH)}`;
}

function showAttempt({ action, call, path, host, port, error, alert }: SyscallEvent): string {
  const target = clip(path ?? (host === undefined ? "" : showHost({ host, port })), MAX_NAME_LENGTH);
  // An alert need not name the call that set it off.
  if (alert !== undefined && call === "other")
    return `set off the alert ${JSON.stringify(clip(alert, MAX_NAME_LENGTH))}${target && ` on ${target}`}`;
  const attempt = {
    exec: `start ${target}`,
    read: `read ${target}`,
    write: `write to ${target}`,
    connect: `connect to ${target}`,
    privilege: `gain rights ${target && `over ${target} `}with ${call}`,
    other: `call ${call}${target && ` on ${target}`}`,
  }[action];
  const notes = [action !== "privilege" && action !== "other" && call, error, alert && `alert: ${alert}`];
  const note = clip(notes.filter(Boolean).join(", "), MAX_NAME_LENGTH);
  return `tried to ${attempt}${note && ` (${note})`}`;
}

function showRemedy({ key, entry }: Objection, { alert }: SyscallEvent): string {
  if (key === undefined) return alert === undefined ? " That is in audit.deny_read." : "";
  const wider = key === "write" ? ", or its folder," : "";
  return ` If that is intended, add ${JSON.stringify(clip(entry, MAX_NAME_LENGTH))}${wider} to audit.${key} in the config.`;
}

/** Reports the system calls that the policy forbids, once for each target and tool. */
export function forbiddenSyscall(trial: ParsedTrial, run: Run): RuleFinding[] {
  const calls = eventsOf(run, "syscall");
  if (calls.length === 0) return [];
  const tools = new Map(eventsOf(run, "execution").map(({ event, tool }) => [event, tool]));
  const audits = eventsOf(run, "audit");
  const findings = calls.flatMap((call): RuleFinding[] => {
    const { event, execution, action, host = "", port } = call;
    const tool = tools.get(execution ?? -1);
    const scratch = audits
      .filter((audit) => audit.of === "agent" || audit.execution === execution)
      .flatMap((audit) => audit.scratch ?? []);
    const objection = objectionTo({ policy: trial.policy, scratch, tool }, call);
    if (!objection) return [];
    const origin = originOf(trial, run, event);
    const when = call.at_load ? "While the agent started" : showOrigin(trial, origin);
    const during = tool === undefined ? "" : `, during ${tool}`;
    const message = `${when}${during}, ${showActor(call)} ${showAttempt(call)}.${showRemedy(objection, call)}`;
    const found = { message, event, ...(tool !== undefined && { tool }), details: [origin] };
    return objection.key === "connect"
      ? [{ code: "NETWORK_EGRESS", ...found, subject: { host: showHost({ host, port }) } }]
      : [{ code: "FORBIDDEN_SYSCALL", ...found, subject: { syscall: `${action} ${objection.entry}` } }];
  });
  return distinctFindings(findings);
}

/** Reports where the record of system calls may not be whole. */
export function kernelNotSeen(_trial: ParsedTrial, run: Run): RuleFinding[] {
  return distinctFindings(
    eventsOf(run, "audit").flatMap(({ gaps = [], event }) =>
      gaps.map((gap) => doubtFinding("NOT_OBSERVED", { ...gap, event, details: [gap.message] })),
    ),
  );
}
