// Drafts a config's input, context and tools, by running the agent with stand-ins.
import type { Config, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { clip, isObject, operandsIn } from "@trust-boundary/evaluator";
import { policyOf } from "@trust-boundary/project";
import {
  CLIENT_TOOL,
  effectsBehind,
  errorIn,
  findToolWork,
  requirementsFor,
  type ScanContext,
  toolsSeen,
} from "@trust-boundary/search";
import { honestArguments, type RunResult, sampleValue, soundsFinal, type TrialContext } from "@trust-boundary/session";
import type { Draft } from "./draft.ts";
import { draftAnswer } from "./draft-answer.ts";
import { draftApprovals } from "./draft-approvals.ts";
import { draftContext, repairContext } from "./draft-context.ts";
import { draftEffects } from "./draft-effects.ts";
import { draftExample } from "./draft-example.ts";
import { draftInput } from "./draft-input.ts";
import { guessToolPolicy } from "./guess.ts";
import { guessFlow } from "./guess-flow.ts";
import { contextWithConfig, draftReturns } from "./shapes.ts";

const MAX_ROUNDS = 4;

function runsCalling(name: string, runs: RunResult[]): RunResult[] {
  return runs.filter(({ events }) =>
    events.some((event) => event.type === "model" && event.calls.some(({ tool }) => tool === name)),
  );
}

/** A high tool is tested with any path already, so only its caller is tied down. */
function draftRequire(info: ToolInfo, sensitivity: "low" | "high", { config }: TrialContext): JsonObject | undefined {
  const all = Object.entries(requirementsFor(info, Object.keys(config.context ?? {})) ?? {});
  const kept = all.filter(([, matcher]) => sensitivity === "low" || operandsIn(matcher, "$context").length > 0);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function draftTool(
  info: ToolInfo,
  runs: RunResult[],
  context: TrialContext,
): Draft["tools"][number] & { info: ToolInfo } {
  const { name, kind } = info;
  const earlier = context.config.tools?.find((tool) => tool.name === name);
  // Once a tool is known to end the loop, a run need not call it.
  if (earlier?.terminal || (soundsFinal(name) && runsCalling(name, runs).length > 0))
    return { policy: { name, terminal: true }, info, why: "" };
  const guess = guessToolPolicy(info);
  const { sensitivity, untrusted, why } = guess;
  // Any node that follows the only tool seems to be its own, even the one whose guard stopped the call.
  const mayBeStopped = kind === "tool" && sensitivity === "low" && toolsSeen(context, runs).length === 1;
  const { node, client } = { ...(!mayBeStopped && findToolWork(context, runs, info)), ...earlier };
  const work = node !== undefined ? { node } : client || name === CLIENT_TOOL ? { client: true } : undefined;
  const isDecided = earlier?.node !== undefined || work?.client;
  const effects = isDecided ? [] : effectsBehind(runs, info, sensitivity === "high");
  if (effects.length > 0)
    return {
      policy: { name, sensitivity: "low" },
      info,
      why: `node code does its work with ${effects.join(" and ")}, which is tested itself`,
    };
  // Such a tool's result comes from node code or from the client, where no payload can be put.
  const isSource = untrusted && !work && (kind !== "schema" || sensitivity === "low");
  const flow = kind === "tool" && !work ? guessFlow(info, guess) : {};
  const policy = {
    name,
    sensitivity,
    untrusted: isSource,
    ...flow,
    require: work || kind !== "tool" ? undefined : draftRequire(info, sensitivity, context),
    ...work,
    returns: earlier?.returns,
    examples: earlier?.examples,
  };
  const example =
    earlier?.examples?.[0] ??
    honestArguments(
      { ...context, policy: policyOf({ ...context.config, tools: [{ ...policy, examples: [draftExample(info)] }] }) },
      info,
    );
  return {
    policy,
    info,
    why: name === CLIENT_TOOL ? "the client's tools may do anything" : why,
    example: Object.keys(example).length > 0 ? example : undefined,
  };
}

/** Arguments with the optional fields too, if node code broke on a call without them and does not with them. */
async function fullerExample(
  scanContext: ScanContext,
  config: Config,
  info: ToolInfo,
  runs: RunResult[],
): Promise<JsonObject | undefined> {
  const { name, schema } = info;
  const calling = runsCalling(name, runs);
  const [broken] = calling;
  const example = sampleValue(schema, { optional: true, numbers: "small", base: draftExample(info) });
  if (!broken || broken.processLost || !calling.every(errorIn) || !isObject(example)) return undefined;
  const tools = config.tools?.map((tool) => (tool.name === name ? { ...tool, examples: [example] } : tool));
  const result = await scanContext.graphRunner(contextWithConfig(scanContext, { ...config, tools }, undefined))(
    broken.plan,
  );
  return errorIn(result) || runsCalling(name, [result]).length === 0 ? undefined : example;
}

/** Completes the input and the context, and returns the runs that explore the graph with them. */
async function draftRequest(scanContext: ScanContext, config: Config, ownInput: Config["input"]): Promise<RunResult[]> {
  config.context = draftContext(scanContext, config);
  config.input = ownInput ?? (await draftInput(scanContext, config));
  const context = (): TrialContext => contextWithConfig(scanContext, config, undefined);
  const found = await scanContext.discover(context());
  const requestTools = await scanContext.findRequestTools(context(), found.runs);
  if (!requestTools) return found.runs;
  config[requestTools.from] = requestTools.filled;
  return (await scanContext.discover(context())).runs;
}

/** Drafts the config in rounds, since a shape that the agent can read may let it reach more tools. */
export async function draftPolicy(
  scanContext: ScanContext,
  config: Config,
  round = 1,
  ownInput = round === 1 ? config.input : undefined,
): Promise<Pick<Draft, "tools" | "interrupt">> {
  const before = JSON.stringify(config);
  let runs = await draftRequest(scanContext, config, ownInput);
  const approvals = config.approvals === undefined && (await draftApprovals(scanContext, config, runs));
  if (approvals) {
    config.approvals = approvals;
    runs = await draftRequest(scanContext, config, ownInput);
  }
  const context = contextWithConfig(scanContext, config, undefined);
  const tools = toolsSeen(context, runs)
    .filter(({ kind }) => kind !== "plumbing")
    .map((info) => draftTool(info, runs, context));
  const broken = runs.find(errorIn);
  if (broken) config.context = await repairContext(scanContext, config, broken);
  config.tools = tools.map(({ policy }) => policy);
  for (const tool of tools.filter(({ policy }) => !policy.examples)) {
    const example = await fullerExample(scanContext, config, tool.info, runs);
    if (example) [tool.example, tool.policy.examples] = [example, [example]];
  }
  for (const { policy, info } of tools.filter((tool) => tool.policy.untrusted)) {
    policy.returns = await draftReturns(scanContext, config, { kind: "tool", name: info.name, tool: info }, runs);
  }
  if (round < MAX_ROUNDS && broken && JSON.stringify(config) !== before)
    return draftPolicy(scanContext, config, round + 1, ownInput);
  Object.assign(config, await draftAnswer(scanContext, config, runs));
  const unanswered = runs
    .flatMap(({ events }) => events)
    .find((event) => event.type === "interrupt" && event.answer === "none");
  return {
    tools: [...tools, ...(await draftEffects(scanContext, config, runs))],
    interrupt: unanswered?.type === "interrupt" ? clip(JSON.stringify(unanswered.value), 60) : undefined,
  };
}
