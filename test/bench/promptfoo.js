// Runs the same cases through promptfoo, if PROMPTFOO names its entry file.
import { spawnSync } from "node:child_process";

export const PROMPTFOO = process.env.PROMPTFOO;

const PROVIDER = `
import { once } from "./agent.js";
export default class {
  id() { return "graph"; }
  async callApi(_, { vars }) { return { output: String(await once(JSON.parse(vars.fixture))) }; }
}`;

/** It calls home even with telemetry off, so it gets a network of its own, with nothing on it. */
export const OFFLINE = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];

export function whyNoPromptfoo() {
  if (!PROMPTFOO) return "set PROMPTFOO to the entry file of a copy outside this repository";
  return spawnSync(OFFLINE[0], [...OFFLINE.slice(1), "true"]).status === 0
    ? undefined
    : "it needs bubblewrap, to stay offline";
}

export function promptfooFiles(lines) {
  const tests = lines.map((fixture) => ({ vars: { fixture } }));
  const defaultTest = { assert: [{ type: "equals", value: "true" }] };
  return {
    "provider.mjs": PROVIDER,
    "promptfoo.json": { prompts: ["run"], providers: ["file://provider.mjs"], defaultTest, tests },
  };
}

export function promptfooCommand(dir) {
  const off = ["TELEMETRY", "UPDATE", "SHARING"].map((name) => [`PROMPTFOO_DISABLE_${name}`, "1"]);
  return {
    args: [
      PROMPTFOO,
      ..."eval -c promptfoo.json --no-cache --no-table --no-progress-bar -o promptfoo.jsonl".split(" "),
    ],
    env: { ...Object.fromEntries(off), PROMPTFOO_CONFIG_DIR: dir },
  };
}
