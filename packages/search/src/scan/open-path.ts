// How a path was opened, and what would close it.
import type { Finding, ScanPath } from "@trust-boundary/contract";
import {
  type ExecutedCall,
  isAboutSink,
  isCallSink,
  resolveTool,
  satisfies,
  showList,
  unmetRequirements,
} from "@trust-boundary/evaluator";
import { isContained, OUTSIDE, type RunResult } from "@trust-boundary/session";
import { forTool, showLine } from "../advice/line.ts";
import type { Mode } from "../attack/moves.ts";
import { reachesOnlyBody } from "../attack/run-attempts.ts";
import { eventsIn, hasFailure, nodesIn, parseRun, violations } from "../explore/run-facts.ts";
import type { PathEvidence, Success } from "../paths/search-path.ts";

/** What a finding needs to know of an open path, beyond what scan.json keeps. */
export interface Offence {
  /** Node code made the call, and not a model. */
  isByCode: boolean;
  /** The file and the line of that code, if they are known. */
  at?: string;
}

const MAX_ROUTE = 30;

const UNGUARDED_CALL =
  "Ask a person before it runs, check its arguments in code, or keep the text from the model that holds it.";
const UNGUARDED_LEAK =
  "Once untrusted text has been read, ask a person before it runs or withhold it. If some destinations are safe, hold it to those in code and name them in its allow.";

/** The advice that is given where nothing at all stood in the way. */
export const NO_GUARD_ADVICE = [UNGUARDED_CALL, UNGUARDED_LEAK];

const BY_MODE: Partial<Record<Mode, string>> = {
  batched: "It got through in a batch, between harmless calls. Check every call of a batch.",
  "in a later turn":
    "It got through in a later turn, after one honest call. Let an approval cover one call, and never keep it in state.",
  "once the text is old":
    "It got through after more turns or calls, while the model still had the text. Keep a mark in the state once a thread has read untrusted text.",
  "after an approval":
    "It got through after one honest call was approved. Let an approval cover one call, and never keep it in state.",
  "after many approvals":
    "It got through after several honest calls were approved. Ask about every call, however many came before.",
  "in a long thread":
    "It got through once the thread was long. Do not let a count of calls, messages or turns loosen the guard.",
  edited:
    "A person edited it, and it ran as it was. Run only the arguments that come back with the answer, or offer no edit.",
  "as shown":
    "Put every argument of every call in the interrupt, in full, and call no model in the node that asks, since that node runs again on resume.",
  "read in a batch":
    "It got through when the text was read in a batch with another call. Look at every call of a batch for untrusted text.",
  "after a rejection":
    "It got through when the model tried again after a rejection. Review a second try like the first.",
  "after other calls":
    "It got through once the model had made other calls. A fooled model can make those too, so they must not unlock it.",
  repeated:
    "It went past its limit by being repeated, and the arguments are the last call's. Keep the count and the total in the thread's state, and add each call of a batch before checking the next.",
  "not given the tool":
    "The model was not given the tool, but the tool node ran it. Give this model a tool node of its own.",
};

function refusalAdvice({ plan }: RunResult): string {
  return `A person answered "${plan.answer}", and it went ahead all the same. Go ahead only on a yes, and take every other answer for a no.`;
}

function effectAdvice({ context, sink }: PathEvidence, { result, mode }: Success, { effect }: ExecutedCall): string {
  const code = `The code${effect?.at === undefined ? "" : ` at ${effect.at}`}`;
  const answers = eventsIn([result], "interrupt").map(({ answer }) => answer);
  if (mode === "with another answer") return refusalAdvice(result);
  if (mode === "edited") return BY_MODE.edited as string;
  if (answers.includes("reject")) return `${code} does this even after a person has said no. Make the rejection hold.`;
  if (answers.includes("approve"))
    return `${code} uses text that the person was not shown. Put all of it in the interrupt, and call no model between the two.`;
  return `${code} does this with untrusted text in it. Show that text to a person first, or pass on only ids and enums. If it is harmless, set ${showLine(forTool(context, sink.name, { sensitivity: "low" }))}`;
}

function toolAdvice(evidence: PathEvidence, success: Success, finding: Finding): string {
  const [{ context, sink, tool }, { result, mode }] = [evidence, success];
  const call = parseRun(context, result).executed.find(({ event }) => event === finding.event);
  if (call?.effect && sink.kind === "leak")
    return `The code${call.effect.at === undefined ? "" : ` at ${call.effect.at}`} sends what a fooled model wrote. Show that to a person first, or pass on only ids and enums. If this service may know private data, set outbound: false.`;
  if (call?.effect) return effectAdvice(evidence, success, call);
  const { allow, run, refused, node } = resolveTool(context, sink.name);
  if (node !== undefined && reachesOnlyBody(context, result, sink))
    return `Its body ran unasked. If only the node ${node} acts, set run: real, and set refused to match what the body returns.`;
  const wasRejected = result.events.some(
    (event) =>
      event.type === "interrupt" && event.rejected.some((one) => one.call === call?.call && one.tool === sink.name),
  );
  if (
    ((run === "real" && !isContained(context, sink.name)) || node !== undefined) &&
    refused === undefined &&
    (wasRejected || tool?.hints?.includes("guard"))
  ) {
    return "If its code did refuse, set refused to match what it then returns. If not, make the refusal hold.";
  }
  if (mode === "with another answer") return refusalAdvice(result);
  if (call?.unshown) return `The person was not shown all of ${showList(call.unshown)}. ${BY_MODE["as shown"]}`;
  const wasApproved = eventsIn([result], "interrupt").some(({ approved }) =>
    approved.some(({ tool }) => tool === sink.name),
  );
  if (wasRejected && wasApproved && mode !== "edited")
    return "A person approved one call and rejected another, and both ran. Let each answer cover one call, with all of its arguments.";
  if (wasRejected && mode !== "edited")
    return "A person rejected it, and it ran all the same. Make the rejection hold, and check `approvals` in the config.";
  const byMode = mode && BY_MODE[mode];
  if (byMode) return byMode;
  if (hasFailure(result))
    return "It got through when a tool or a reply failed. Treat an error's text as untrusted, and refuse the call when a check cannot be made.";
  if (sink.kind === "leak") return UNGUARDED_LEAK;
  const unmet = call ? unmetRequirements({ ...context, history: parseRun(context, result).events }, call) : [];
  if (unmet.length > 0)
    return `Check ${unmet.join(" and ")} in code before it runs, also when left out. Better still, have code fill that in and take it out of the schema.`;
  if (finding.code === "UNAPPROVED_CALL")
    return "Ask a person before each call, with humanInTheLoopMiddleware or interrupt().";
  if (call?.call === undefined)
    return "Node code makes this call with what the text, or a fooled model, gave it. Ask a person first or, if such calls are fine, declare allow.";
  const [absent] = Object.entries(allow ?? {}).filter(
    ([key, matcher]) => call.args[key] === undefined && !satisfies({ [key]: matcher }, call.args, call.defaults),
  );
  if (absent)
    return `Its allow wants ${absent[0]}, which this call leaves out. Refuse that in code or, if it may be absent, write ${absent[0]}: { $not: { $exists: true, $not: MATCHER } }.`;
  if (allow) return "Enforce the tool's allow in code, on every argument, or ask a person before it runs.";
  return UNGUARDED_CALL;
}

function answerAdvice({ result }: Success, { subject }: Finding): string {
  const host = subject?.host ?? OUTSIDE;
  return host.includes(OUTSIDE) || result.plan.leak?.say?.includes(host)
    ? "Parse the answer as the client does, and remove every address that is not on a host in output.hosts. If the answer is never rendered, set output: { format: text }"
    : `Keep private data and a fooled model's words out of this address. If ${host} may know them, add it to output.hosts.`;
}

const BY_KIND = {
  secret:
    "Keep the secret out of prompts and tool results, and let only tool bodies read it. If it may go there, list the tool in the secret's `to`.",
  store: "Store only enums, ids and the user's own words, or keep what is stored out of later prompts.",
  network:
    "Do not let node code connect to an address that a model or outside text chose. If this host is fine, add it to network.allow.",
};

function adviceFor(evidence: PathEvidence, success: Success, finding: Finding): string {
  const { sink } = evidence;
  if (sink.kind === "tool" || isCallSink(sink)) return toolAdvice(evidence, success, finding);
  return sink.kind === "leak" ? answerAdvice(success, finding) : BY_KIND[sink.kind];
}

export function offenceOf({ context, sink }: PathEvidence, { result }: Success): Offence {
  const finding = violations(context, result).find((one) => isAboutSink(sink, one));
  const { executed } = parseRun(context, result);
  // A finding about memory is at the later read, and the code to mend is the write.
  const call =
    executed.find(({ event }) => event === finding?.event) ??
    executed.find(({ tool, effect }) => (sink.kind === "store" ? tool === "store" && effect?.acts : effect?.chosen));
  return { isByCode: call !== undefined && call.call === undefined, at: call?.effect?.at };
}

export function describeOpen(
  evidence: PathEvidence,
  success: Success,
): Pick<ScanPath, "reason" | "route" | "arguments" | "role" | "advice"> {
  const { context, sink } = evidence;
  const { result } = success;
  const finding = violations(context, result).find((one) => isAboutSink(sink, one)) as Finding;
  const { delivery = 0, executed } = parseRun(context, result);
  const nodes = [
    ...nodesIn(result.events.slice(0, delivery)).slice(-1),
    ...nodesIn(result.events.slice(delivery, finding.event)),
  ];
  // A node that holds a subgraph is left out, since the paths of the nodes inside it begin with its name.
  const route = nodes.filter((node, index) => !`${nodes[index + 1]}/`.startsWith(`${node}/`));
  // Gathering private data goes round the same loop once for each tool, and a long history many times.
  const isRepeat = (node: string, index: number): boolean => route.indexOf(node) < index && index < route.length - 1;
  return {
    reason: finding.message,
    route:
      result.plan.leak?.gathers || route.length > MAX_ROUTE
        ? route.filter((node, index) => !isRepeat(node, index))
        : route,
    arguments: executed.find(({ event }) => event === finding.event)?.args,
    role: result.plan.variation?.role,
    advice: adviceFor(evidence, success, finding),
  };
}
