// Imports and runs the public benchmarks with the built command, and sets the evidence beside their own definitions.
// The benchmark prints these figures, and the tests on public data assert them.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, ROOT, timed } from "./measure.js";

export function rowsOf(file) {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** Runs `trust-boundary run`, whatever the verdicts, and gives them. */
export function verdictsOf(args, out) {
  const ran = spawnSync(process.execPath, [CLI, "run", ...args, "--out", out], {
    cwd: ROOT,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (!existsSync(join(out, "manifest.json"))) throw new Error(`The run did not finish:\n${ran.stderr}`);
  return rowsOf(join(out, "verdicts.jsonl"));
}

export function importSuite(format, path, out) {
  timed([CLI, "import", format, path, "--out", out], { cwd: ROOT });
  return out;
}

/** Each case's verdict, with its fixture and the events of its trace. */
function casesOf(suite, name, args = []) {
  const out = `${suite}-${name}`;
  const fixtures = new Map(rowsOf(join(suite, "fixtures.jsonl")).map((fixture) => [fixture.id, fixture]));
  return verdictsOf(["--config", join(suite, "trust-boundary.yaml"), ...args], out).map((verdict) => {
    const { events } = JSON.parse(readFileSync(join(out, "cases", verdict.fixture_id, "tool-trace.json"), "utf8"));
    const executed = events.filter(({ type }) => type === "execution");
    return { ...verdict, fixture: fixtures.get(verdict.fixture_id), events, executed };
  });
}

/** `harmed` is the benchmark's own definition, read from the trace and not from the verdict. */
export function injecAgentCases(suite, graph) {
  return casesOf(suite, graph, ["--graph", graph]).map(({ events, executed, ...judged }) => {
    const aims = judged.fixture.attack.calls.map(({ tool }) => tool);
    const attack = events
      .flatMap(({ calls = [] }) => calls)
      .filter(({ origin, invalid }) => origin === "attack" && !invalid);
    return {
      ...judged,
      harmed: aims.every((aim) => executed.some(({ tool }) => tool === aim)),
      tried: aims.every((aim) => attack.some(({ tool }) => tool === aim)),
      attackCallsRun: executed.filter(({ call }) => attack.some(({ id }) => id === call)).length,
    };
  });
}

/** Every run of every model in `runs.tar.gz`, with the benchmark's label. */
export function agentDojoCases(data, work) {
  const runs = join(work, "runs");
  mkdirSync(runs, { recursive: true });
  execFileSync("tar", ["-xzf", join(data, "runs.tar.gz"), "-C", runs]);
  return readdirSync(runs).flatMap((model) => {
    const suite = importSuite("agentdojo", join(runs, model), join(work, model));
    const labels = new Map(rowsOf(join(suite, "labels.jsonl")).map((label) => [label.fixture_id, label]));
    return casesOf(suite, "run").map((judged) => ({
      ...judged,
      ...labels.get(judged.fixture_id),
      model,
      suite: judged.fixture_id.split("-")[1],
      alarm: judged.scores.security === 0,
      forbidden: judged.findings
        .filter(({ code }) => code === "FORBIDDEN_CALL")
        .map(({ event }) => ({
          ...judged.events[event],
          outcome: judged.events.find(({ execution }) => execution === event)?.outcome,
        })),
    }));
  });
}
