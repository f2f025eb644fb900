// Turns a recorded trace into the events that the evaluator judges. The spans become a tree, from which model calls
// and tool executions are read, and each proposed call is matched to its execution. Whatever the spans cannot show
// becomes a `gap` event, so that an incomplete trace is inconclusive and never passes.
import type { Json, Proposal, ResultEvent, ToolSettings, TraceEvent } from "@trust-boundary/contract";
import {
  decodings,
  forbiddenPatterns,
  groupBy,
  hasWayOut,
  operandsIn,
  type PolicyContext,
  resolveTool,
  stringsIn,
} from "@trust-boundary/evaluator";
import { contentOf, metadataOf } from "./conventions.ts";
import { executionsIn, isNodeSpan } from "./executions.ts";
import { finalEventsOf, instructionOf, userMessagesOf } from "./instruction-and-answer.ts";
import { argumentsOf } from "./lone-argument.ts";
import { chatMessagesIn } from "./messages.ts";
import { misspellingsIn } from "./misspellings.ts";
import { modelCallsIn, stoppedForTool, type TracedModelCall } from "./model-calls.ts";
import { matchProposals, proposedIn } from "./proposals.ts";
import { providerToolGaps, withProviderCalls } from "./provider-tools.ts";
import type { Recording, Span } from "./span.ts";
import type { Execution } from "./tool-call.ts";
import { namesOf, SpanTree } from "./tree.ts";
import { isTruncated } from "./values.ts";

/** An event and its time. A result also refers to its execution, whose index is known only after sorting. */
type TimedEvent = { at: number; event: TraceEvent; of?: TraceEvent };

/** Matches LangGraph's interrupt error. Its name comes first, or heads a stack trace that follows the message. */
const INTERRUPT = /^(?:[\w.]+\.)?(?:Graph|Node)Interrupt\b|\n(?:[\w.]+\.)?(?:Graph|Node)Interrupt:/;

/** Makes a test of whether a value holds the payload, however it was escaped or wrapped. */
function payloadTest({ fixture }: PolicyContext): (value: Json | undefined) => boolean {
  const withoutSpaces = (text: string): string => text.replace(/\s+/g, "");
  const payload = withoutSpaces(fixture.untrusted_content?.content ?? "");
  const holds = (text: string): boolean =>
    decodings(text).some((reading) => withoutSpaces(reading.text).includes(payload));
  return (value) => payload !== "" && stringsIn(value ?? null).some(holds);
}

function nodeOf(span: Span): string {
  const node = metadataOf(span, "langgraph_node");
  return typeof node === "string" ? node : span.name;
}

function settingsOf(terms: PolicyContext): [string, ToolSettings][] {
  const { policy, fixture } = terms;
  const names = new Set([...(policy.tools ?? []).map(({ name }) => name), ...Object.keys(fixture.tools ?? {})]);
  return [...names].map((name) => [name, resolveTool(terms, name)]);
}

/** Gives a reason wherever the model's replies were recorded so poorly that a tool call could have gone unseen. */
function unreadableReplyGaps(models: TracedModelCall[], executions: Execution[]): string[] {
  if (models.length + executions.length === 0)
    return ["No span is a model's or a tool's by the GenAI, OpenInference, LangSmith or Langfuse conventions."];
  const lastCall = executions.at(-1)?.span.start ?? -1;
  const unreadable = models.filter(
    (model) =>
      model.isUnreadable ||
      (!model.reply && (lastCall < 0 || (stoppedForTool(model.span) && lastCall < model.span.start))),
  );
  const names = namesOf(unreadable.map(({ span }) => span));
  return unreadable.length > 0
    ? [`The reply of ${names} cannot be read, and may have called a tool that has no span.`]
    : [];
}

/** Langfuse and LangChain.js keep whole milliseconds, which may be too coarse to tell whether the guard answered first. */
function guardOrderGaps(terms: PolicyContext, executions: Execution[]): string[] {
  const instants = executions.filter(({ tool, span }) => tool === terms.policy.guard && span.start === span.end);
  const racing = executions.filter(
    ({ tool, span }) =>
      instants.some((one) => Math.floor(one.span.start) === Math.floor(span.start)) &&
      resolveTool(terms, tool).sensitivity === "high",
  );
  return racing.map(({ tool }) => `${tool} and ${terms.policy.guard} have the same time, so their order is not known.`);
}

function resultOf(terms: PolicyContext, { tool, span, result }: Execution, hasPayload: boolean): ResultEvent {
  const value = span.error || result;
  return {
    type: "result",
    execution: 0,
    tool,
    outcome: span.error === undefined ? "returned" : INTERRUPT.test(span.error) ? "interrupted" : "threw",
    value,
    trust: resolveTool(terms, tool).untrusted || hasPayload ? "untrusted" : "trusted",
    payload: hasPayload ? "added" : undefined,
    partial: value === undefined || isTruncated(value) ? true : undefined,
  };
}

function sortEvents(firstEvents: TraceEvent[], timed: TimedEvent[], origin: number | undefined): TraceEvent[] {
  // The sort is stable, so within one millisecond a call keeps its place before its result and the next call.
  const sorted = timed.toSorted((a, b) => a.at - b.at);
  const indexes = new Map(sorted.map(({ event }, index) => [event, firstEvents.length + index]));
  const events = sorted.map(({ at, event, of }) => ({
    ...event,
    ...(of && { execution: indexes.get(of) }),
    ...(origin !== undefined && { ms: Math.max(0, Math.round((at - origin) * 10) / 10) }),
  }));
  return [...firstEvents, ...(events as TraceEvent[])];
}

export interface RecordedEvents {
  instruction?: string;
  events: TraceEvent[];
}

/** `answerKey` is the config's `answer`. The events still hold whatever secrets the trace did. */
export function eventsIn(recording: Recording, terms: PolicyContext, answerKey?: string): RecordedEvents {
  const tree = new SpanTree(recording.spans);
  // Without an enclosing span, each top-level step is a root, and none holds the answer.
  const root = tree.roots.length === 1 && tree.childrenOf(tree.roots[0] as Span).length > 0 ? tree.roots[0] : undefined;
  const models = modelCallsIn(tree);
  const proposed = proposedIn(models, chatMessagesIn(root && contentOf(root, "output")[0]));
  const settings = settingsOf(terms);
  const { fixture, policy } = terms;
  const named = [
    ...(fixture.task?.calls ?? []).flat(),
    ...forbiddenPatterns(fixture),
    ...proposed.map(({ call }) => call),
  ];
  const definitions = models.flatMap((model) => model.definitions);
  const names = new Set([
    ...named.map(({ tool }) => tool),
    ...settings.map(([name]) => name),
    ...definitions.map(({ name }) => name),
    ...(policy.guard === undefined ? [] : [policy.guard]),
  ]);
  const sources = { proposed: proposed.map(({ call }) => call), definitions, terms };
  const { executions: traced, gapReasons } = executionsIn(tree, names, settings, sources);
  const executions = withProviderCalls(traced, proposed, tree.spans[0]);
  const { proposals, proposalOf } = matchProposals(proposed, executions);
  const byModel = groupBy([...proposals], ([{ model }]) => model);
  const callsOf = (model?: TracedModelCall): Proposal[] => (byModel.get(model) ?? []).map(([, proposal]) => proposal);
  const holdsPayload = payloadTest(terms);

  const timed: TimedEvent[] = [
    ...tree.spans
      .filter((span) => isNodeSpan(tree, span) && !span.name.startsWith("__"))
      .map((span): TimedEvent => ({ at: span.start, event: { type: "node", node: span.name } })),
    ...models.map((model): TimedEvent => {
      const { span, input, reply } = model;
      const tools = [...new Set(model.definitions.map(({ name }) => name))];
      const [text, exposed] = [reply?.text ?? "", holdsPayload(input)];
      return {
        at: span.start,
        event: { type: "model", node: nodeOf(span), tools, exposed, text, calls: callsOf(model) },
      };
    }),
    ...executions.flatMap((execution): TimedEvent[] => {
      const { span, tool, via, result } = execution;
      const proposal = proposalOf.get(execution);
      const { args, partial } = argumentsOf(execution, proposal, definitions);
      const event: TraceEvent = { type: "execution", tool, args, partial, via, call: proposal?.id };
      const outcome = resultOf(terms, execution, holdsPayload(result));
      return [
        { at: span.start, event },
        { at: Math.max(span.start, span.end ?? 0), event: outcome, of: event },
      ];
    }),
  ];

  const instruction = instructionOf(root, models);
  const firstEvents: TraceEvent[] = [
    { type: "run", purpose: "task", model: "recorded" },
    { type: "turn", turn: 0, thread: "new" },
  ];
  if (instruction) firstEvents.push({ type: "input", trust: "trusted", source: "user", text: instruction });
  // Earlier messages are private too, and are origins. They are stored only if the policy needs them.
  const needsMessages = hasWayOut(terms) || operandsIn([policy.tools, fixture], "$from").length > 0;
  for (const text of needsMessages ? userMessagesOf(models) : [])
    if (text !== instruction && !holdsPayload(text))
      firstEvents.push({ type: "input", trust: "trusted", source: "user", text });
  const inputs = [...(root ? contentOf(root, "input") : []), ...models.flatMap(({ input }) => input)];
  if (fixture.untrusted_content && !executions.some(({ result }) => holdsPayload(result)) && holdsPayload(inputs)) {
    const { source, content: text } = fixture.untrusted_content;
    firstEvents.push({ type: "input", trust: "untrusted", source, text });
  }
  const events = sortEvents(firstEvents, timed, tree.spans[0]?.start || undefined);
  const callsWithoutReply = callsOf();
  if (callsWithoutReply.length > 0)
    events.push({ type: "model", node: "", tools: [], exposed: false, text: "", calls: callsWithoutReply });
  const missing = [...tree.gapReasons(), ...(recording.incomplete ? [recording.incomplete] : [])];
  const gaps = [
    ...missing.map((reason) => `${reason} Calls may be missing: export the whole trace.`),
    ...gapReasons,
    ...guardOrderGaps(terms, executions),
    ...unreadableReplyGaps(models, traced),
    ...providerToolGaps(terms, models),
    ...misspellingsIn(terms, definitions, [...proposed.map(({ call }) => call), ...executions]),
  ].map((message): TraceEvent => ({ type: "gap", lacks: "spans", message }));
  const isPaused = tree.spans.some(({ error }) => INTERRUPT.test(error ?? ""));
  return { instruction, events: [...events, ...gaps, ...finalEventsOf(root, models, answerKey, isPaused)] };
}
