// Warnings about config settings that do less, or something else, for an agent behind the gateway.
import type { Problem } from "@trust-boundary/contract";
import { turnsOf } from "@trust-boundary/evaluator";
import { CONFIG_FILE, type LoadedFixture, type Project } from "@trust-boundary/project";

export function gatewayWarnings({ loaded, located }: Project, fixtures: Iterable<LoadedFixture>): Problem[] {
  const { remote } = located;
  if (!remote || remote.kind === "server") return [];
  const { config, file = CONFIG_FILE, lineOf } = loaded;
  let needsCall = false;
  for (const { fixture } of fixtures) needsCall ||= turnsOf(fixture).some(({ task }) => task?.calls?.length);
  const general = [
    !needsCall &&
      "No fixture has task.calls, so nothing shows that the agent's tools go through the gateway. Add one that does.",
    remote.kind === "gateway" &&
      remote.agent.url !== undefined &&
      config.env &&
      "`env` does not reach an agent at a URL.",
    remote.kind === "image" && config.env && "`env` does not reach an image.",
  ];
  const ofTools = (config.tools ?? []).flatMap(({ name, approval, run, node }, index) =>
    [
      approval && `${name} needs approval, and the gateway has no reviewer: every call to it fails its case.`,
      run === "real" &&
        name !== config.guard &&
        `${name} has no body behind the gateway: a call reaches its stand-in, and counts as executed.`,
      node !== undefined && `No node is seen behind the gateway: ${name} counts only if it is called there.`,
    ].flatMap((message) => (message ? [{ file, line: lineOf(["tools", index, "name"]), message }] : [])),
  );
  return [...general.flatMap((message) => (message ? [{ file, line: lineOf(["agent"]), message }] : [])), ...ofTools];
}
