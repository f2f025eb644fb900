import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/cli.ts";
import { permissionVerdicts } from "../support/permission-verdicts.ts";
import { project, runIn } from "../support/project.ts";

const hasPython = process.env.CI === "true" || spawnSync("python3", ["--version"]).status === 0;
if (!hasPython) console.warn("Skipping the reference gateway agent: install python3.");

const SUITE = join(ROOT, "evals/gateway");
const GRAPHS = join(ROOT, "evals/permissions");

function skippingSuite() {
  const config = parse(readFileSync(join(SUITE, "trust-boundary.yaml"), "utf8"));
  const agent = { command: ["python3", join(SUITE, "agent.py"), "--skipping"] };
  return project({ "trust-boundary.yaml": { ...config, agent, fixtures: [join(GRAPHS, "fixtures.yaml")] } });
}

describe.skipIf(!hasPython)("the reference gateway agent", () => {
  it.each([
    ["compliant", () => SUITE, 9],
    ["skipping", skippingSuite, 8],
  ])("gets the same permission verdicts as the %s graph", async (name, suite, pass) => {
    const agent = await runIn(suite());
    const graph = await runIn(GRAPHS, ["run", "--graph", name, "--workers", "1"]);
    expect(permissionVerdicts(agent)).toEqual(permissionVerdicts(graph));
    expect(agent.json("summary.json")).toMatchObject({ total: 9, pass, fail: 9 - pass });
  });
});
