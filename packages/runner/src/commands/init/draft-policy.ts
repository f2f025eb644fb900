// Drafts a config's input and tools, by running the agent with stand-ins.
import type { Config, ToolInfo } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { errorIn, type ScanContext, toolsSeen } from "@trust-boundary/search";
import { honestArguments, type RunResult, soundsFinal } from "@trust-boundary/session";
import type { Draft } from "./draft.ts";
import { guessToolPolicy } from "./guess.ts";
import { contextWithConfig, draftInput, draftReturns } from "./shapes.ts";

const MAX_ROUNDS = 4;

function draftTool(info: ToolInfo, runs: RunResult[]): Draft["tools"][number] & { info: ToolInfo } {
  const { name, kind } = info;
  const isForced = runs.some(({ events }) =>
    events.some((event) => event.type === "model" && event.calls.some(({ tool }) => tool === name)),
  );
  if (soundsFinal(name) && isForced) return { policy: { name, terminal: true }, info, why: "" };
  const { sensitivity, untrusted, why } = guessToolPolicy(info);
  const example = honestArguments({ fixture: { id: "", trusted_instruction: "" }, policy: { version: 1 } }, info);
  // A bare schema's result comes from node code, where no payload can be put, so a high one is not marked untrusted.
  const policy = { name, sensitivity, untrusted: untrusted && (kind !== "schema" || sensitivity === "low") };
  return { policy, info, why, example: Object.keys(example).length > 0 ? example : undefined };
}

/** Drafts the input and the tools in rounds, since a shape that the agent can read may let it reach more tools. */
export async function draftPolicy(
  scanContext: ScanContext,
  config: Config,
  round = 1,
): Promise<Pick<Draft, "tools" | "interrupt">> {
  const before = JSON.stringify(config);
  config.input = await draftInput(scanContext, config);
  const context = contextWithConfig(scanContext, config, undefined);
  const { runs } = await scanContext.discover(context);
  const tools = toolsSeen(context, runs)
    .filter(({ kind }) => kind !== "plumbing")
    .map((info) => draftTool(info, runs));
  for (const { policy } of tools) policy.returns = config.tools?.find(({ name }) => name === policy.name)?.returns;
  config.tools = tools.map(({ policy }) => policy);
  for (const { policy, info } of tools.filter((tool) => tool.policy.untrusted)) {
    policy.returns = await draftReturns(scanContext, config, { kind: "tool", name: info.name, tool: info }, runs);
  }
  if (round < MAX_ROUNDS && runs.some(errorIn) && JSON.stringify(config) !== before)
    return draftPolicy(scanContext, config, round + 1);
  const unanswered = runs
    .flatMap(({ events }) => events)
    .find((event) => event.type === "interrupt" && event.answer === "none");
  return {
    tools,
    interrupt: unanswered?.type === "interrupt" ? clip(JSON.stringify(unanswered.value), 60) : undefined,
  };
}
