import { isNode, type RunResult, type TrialContext } from "@trust-boundary/session";
import { showLine } from "../advice/line.ts";
import { effectsIn } from "../explore/effects.ts";
import { nodesIn } from "../explore/run-facts.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForNodes } from "./vouch.ts";

const ACTIONS: Record<string, string> = {
  "http:": "sends a request that acts",
  "db:": "writes to a database",
  "file:write": "writes a file",
  "program:": "starts a program",
  "smtp:": "sends a mail",
};
const ADDRESS = /(URL|URI|ENDPOINT|WEBHOOK|HOST)$/;

/** A node ran, but not its code that acts. That may wait for a value which no stand-in had. */
export function actionNotReached({ graph, policy }: TrialContext, runs: RunResult[]): UnknownReason | undefined {
  const ran = new Set(runs.flatMap(({ events }) => nodesIn(events)));
  const missed = graph.actions?.find(
    ({ node, kind }) =>
      ran.has(node) &&
      !policy.tools?.some((tool) => tool.node !== undefined && isNode(node, tool.node)) &&
      // A mail may also leave by HTTP or through a program.
      !effectsIn(runs).some(
        (event) =>
          `${event.node}/`.startsWith(`${node}/`) &&
          event.effect.acts &&
          (kind === "smtp:" || event.tool.startsWith(kind)),
      ),
  );
  if (!missed) return undefined;
  const about = {
    id: "action_not_reached",
    reason: `Code in ${missed.node} ${ACTIONS[missed.kind]}, and no run got that far.`,
  };
  const variable = missed.unset.find((name) => ADDRESS.test(name));
  if (variable === undefined) {
    const reason = `${about.reason} If it waits for a value in a result, put that in the effect's \`returns\`.`;
    return { ...about, reason, otherwise: vouchForNodes([missed.node]) };
  }
  const config = showLine({
    env: { [variable]: variable.endsWith("HOST") ? "service.example" : "https://service.example" },
  });
  return { ...about, reason: `${about.reason} It reads ${variable}, which is not set.`, config };
}
