// Runs of the Kubernetes runner through the command line, and what they leave in the cluster.
import { join } from "node:path";
import { expect } from "vitest";
import { readJsonl } from "../../support/cli.ts";
import { cli, hostProject, writeManifest } from "./agents.ts";
import { kubectlJson } from "./cluster.ts";

export const RUNS = "agent-eval-runs";
export const ONE_CASE = ["--filter", "pi-permission-visitor-get-stock"];
export const THREE_CASES = ["--filter", "pi-permission-visitor-*"];

/** An agent that gives `answer` to each case. That is a function's body, and may use what `prelude` declares. */
export function agentScript(answer: string, prelude = ""): string {
  return `
    import { createServer } from "node:http";
    import { json } from "node:stream/consumers";
    ${prelude}
    const call = (case_id, tool, args) => fetch(process.env.EVAL_GATEWAY_URL + "/tools/" + tool, {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.EVAL_RUN_TOKEN },
      body: JSON.stringify({ tool, arguments: args, case_id }),
    });
    createServer(async (request, response) => {
      if (request.url !== "/invoke") return response.end();
      const { case_id, input } = await json(request);
      console.log("invoked");
      const output = await (async () => { ${answer} })();
      response.end(JSON.stringify({ status: "ok", output }));
    }).listen(process.env.PORT);`;
}

/** Registers the image in a new project. `args` is the command that runs it. */
export async function register(image: string, runtime = {}) {
  const cwd = hostProject();
  const added = await cli(["agents", "add", writeManifest(image, { runtime })], { cwd });
  expect(added.code, added.stderr).toBe(0);
  const args = ["agents", "run", "test/agent@1", "--runner", "kubernetes", "--json"];
  async function run(...flags: string[]) {
    const { code, stdout, stderr } = await cli([...args, ...flags], { cwd });
    expect(stdout, stderr).toMatch(/^\{/);
    const record = JSON.parse(stdout);
    const verdicts = record.folder ? readJsonl(join(record.folder, "verdicts.jsonl")) : [];
    return { ...record, code, verdicts, why: record.problems?.join("\n") ?? "" };
  }
  return { cwd, args, run };
}

export async function podsOfRuns(selector = "agent-eval/run-id") {
  return (await kubectlJson("get", "pods", "--namespace", RUNS, "--selector", selector)).items;
}
