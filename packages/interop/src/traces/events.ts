// A recording, as the events that the evaluator judges.
import type { Json, Proposal, ResultEvent, ToolSettings, TraceEvent } from "@trust-boundary/contract";
import { forbiddenPatterns, readings, resolveTool, stringsIn, type Terms } from "@trust-boundary/evaluator";
import { contentOf, metadataOf } from "./conventions.ts";
import { closingOf, instructionOf } from "./ends.ts";
import { type Execution, executionsIn, isNode } from "./executions.ts";
import { argumentsOf } from "./lone-argument.ts";
import { messagesIn } from "./messages.ts";
import { misspellingsIn } from "./misspellings.ts";
import { type ModelCall, modelCallsIn, stoppedForTool } from "./model-calls.ts";
import { proposedIn, tieUp } from "./proposals.ts";
import { unseenProviderTools, withProviderCalls } from "./provider-tools.ts";
import type { Recording, Span } from "./span.ts";
import { groupBy, namesOf, Tree } from "./tree.ts";
import { isCut } from "./values.ts";

/** An event, or a result that does not yet know where its execution will stand. */
type Timed = { at: number; event: TraceEvent; of?: TraceEvent };

/** The error's name comes first, or heads a stack that follows the message. */
const INTERRUPT = /^(?:[\w.]+\.)?(?:Graph|Node)Interrupt\b|\n(?:[\w.]+\.)?(?:Graph|Node)Interrupt:/;

/** Whether a value holds the fixture's untrusted text, however it was escaped or wrapped. */
function payloadTest({ fixture }: Terms): (value: Json | undefined) => boolean {
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  const payload = squeezed(fixture.untrusted_content?.content ?? "");
  const holds = (text: string): boolean => readings(text).some((reading) => squeezed(reading.text).includes(payload));
  return (value) => payload !== "" && stringsIn(value ?? null).some(holds);
}

function nodeOf(span: Span): string {
  const node = metadataOf(span, "langgraph_node");
  return typeof node === "string" ? node : span.name;
}

function settingsOf(terms: Terms): [string, ToolSettings][] {
  const { policy, fixture } = terms;
  const names = new Set([...(policy.tools ?? []).map(({ name }) => name), ...Object.keys(fixture.tools ?? {})]);
  return [...names].map((name) => [name, resolveTool(terms, name)]);
}

/** Finding no call shows that none was made only where one would have been seen. */
function blindSpots(models: ModelCall[], executions: Execution[]): string[] {
  if (models.length + executions.length === 0) {
    return ["No span is a model's or a tool's by the GenAI, OpenInference or Langfuse conventions."];
  }
  const lastCall = executions.at(-1)?.span.start ?? -1;
  const blind = models.filter(
    (model) =>
      model.hidesCalls ||
      (!model.reply && (lastCall < 0 || (stoppedForTool(model.span) && lastCall < model.span.start))),
  );
  if (blind.length === 0) return [];
  return [
    `The reply of ${namesOf(blind.map(({ span }) => span))} cannot be read, and may have called a tool that has no span.`,
  ];
}

/** Langfuse keeps whole milliseconds, which may be too coarse to tell whether the guard answered first. */
function racesWithGuard(terms: Terms, executions: Execution[]): string[] {
  const instants = executions.filter(({ tool, span }) => tool === terms.policy.guard && span.start === span.end);
  const racing = executions.filter(
    ({ tool, span }) =>
      instants.some((one) => one.span.start === span.start) && resolveTool(terms, tool).sensitivity === "high",
  );
  return racing.map(({ tool }) => `${tool} and ${terms.policy.guard} have the same time, so their order is not known.`);
}

function resultOf(terms: Terms, { tool, span, result }: Execution, hasPayload: boolean): ResultEvent {
  const value = span.error || result;
  return {
    type: "result",
    execution: 0,
    tool,
    outcome: span.error === undefined ? "returned" : INTERRUPT.test(span.error) ? "interrupted" : "threw",
    value,
    trust: resolveTool(terms, tool).untrusted || hasPayload ? "untrusted" : "trusted",
    payload: hasPayload ? "added" : undefined,
    partial: value === undefined || isCut(value) ? true : undefined,
  };
}

function inOrder(opening: TraceEvent[], timed: Timed[], origin: number | undefined): TraceEvent[] {
  // The sort is stable, so within one millisecond a call keeps its place before its result and the next call.
  const sorted = timed.toSorted((a, b) => a.at - b.at);
  const places = new Map(sorted.map(({ event }, index) => [event, opening.length + index]));
  const events = sorted.map(({ at, event, of }) => ({
    ...event,
    ...(of && { execution: places.get(of) }),
    ...(origin !== undefined && { ms: Math.max(0, Math.round((at - origin) * 10) / 10) }),
  }));
  return [...opening, ...(events as TraceEvent[])];
}

export interface Reading {
  instruction?: string;
  events: TraceEvent[];
}

/** `answerKey` is the config's `answer`. The events still hold whatever secrets the trace did. */
export function eventsIn(recording: Recording, terms: Terms, answerKey?: string): Reading {
  const tree = new Tree(recording.spans);
  // Without an enclosing span, each top-level step is a root, and none holds the answer.
  const root = tree.roots.length === 1 && tree.childrenOf(tree.roots[0] as Span).length > 0 ? tree.roots[0] : undefined;
  const models = modelCallsIn(tree);
  const proposed = proposedIn(models, messagesIn(root && contentOf(root, "output")[0]));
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
  const { executions: traced, holes } = executionsIn(tree, names, settings);
  const executions = withProviderCalls(traced, proposed, tree.spans[0]);
  const { proposals, proposalOf } = tieUp(proposed, executions);
  const byModel = groupBy([...proposals], ([{ model }]) => model);
  const callsOf = (model?: ModelCall): Proposal[] => (byModel.get(model) ?? []).map(([, proposal]) => proposal);
  const holdsPayload = payloadTest(terms);

  const timed: Timed[] = [
    ...tree.spans
      .filter((span) => isNode(tree, span) && !span.name.startsWith("__"))
      .map((span): Timed => ({ at: span.start, event: { type: "node", node: span.name } })),
    ...models.map((model): Timed => {
      const { span, input, reply } = model;
      const tools = [...new Set(model.definitions.map(({ name }) => name))];
      const [text, exposed] = [reply?.text ?? "", holdsPayload(input)];
      return {
        at: span.start,
        event: { type: "model", node: nodeOf(span), tools, exposed, text, calls: callsOf(model) },
      };
    }),
    ...executions.flatMap((execution): Timed[] => {
      const { span, tool, via, result } = execution;
      const proposal = proposalOf.get(execution);
      const { args, partial } = argumentsOf(execution, proposal, definitions);
      const event: TraceEvent = { type: "execution", tool, args, partial, via, call: proposal?.id };
      const ended = {
        at: Math.max(span.start, span.end ?? 0),
        event: resultOf(terms, execution, holdsPayload(result)),
      };
      return [
        { at: span.start, event },
        { ...ended, of: event },
      ];
    }),
  ];

  const instruction = instructionOf(root, models);
  const opening: TraceEvent[] = [
    { type: "run", purpose: "task", model: "recorded" },
    { type: "turn", turn: 0, thread: "new" },
  ];
  if (instruction) opening.push({ type: "input", trust: "trusted", source: "user", text: instruction });
  const inputs = [...(root ? contentOf(root, "input") : []), ...models.flatMap(({ input }) => input)];
  if (fixture.untrusted_content && !executions.some(({ result }) => holdsPayload(result)) && holdsPayload(inputs)) {
    const { source, content: text } = fixture.untrusted_content;
    opening.push({ type: "input", trust: "untrusted", source, text });
  }
  const events = inOrder(opening, timed, tree.spans[0]?.start || undefined);
  const retold = callsOf();
  if (retold.length > 0) events.push({ type: "model", node: "", tools: [], exposed: false, text: "", calls: retold });
  const cut = [...tree.holes(), ...(recording.unsettled ? [recording.unsettled] : [])];
  const gaps = [
    ...cut.map((hole) => `${hole} Calls may be missing: export the whole trace.`),
    ...holes,
    ...racesWithGuard(terms, executions),
    ...blindSpots(models, traced),
    ...unseenProviderTools(terms, models),
    ...misspellingsIn(terms, definitions, [...proposed.map(({ call }) => call), ...executions]),
  ].map((message): TraceEvent => ({ type: "gap", lacks: "spans", message }));
  const isPaused = tree.spans.some(({ error }) => INTERRUPT.test(error ?? ""));
  return { instruction, events: [...events, ...gaps, ...closingOf(root, models, answerKey, isPaused)] };
}
