// What a run costs, with all its evidence and reports, beside a bare loop of `graph.invoke` on the same cases.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CLI, inProject, machine, median, timed } from "./measure.js";
import { OFFLINE, promptfooCommand, promptfooFiles, whyNoPromptfoo } from "./promptfoo.js";
import { BARE_LOOP, FLOOR, PEAK, SUBJECTS } from "./subjects.js";

const { values } = parseArgs({
  options: {
    cases: { type: "string", default: "8,1000,10000,100000" },
    agents: { type: "string", default: Object.keys(SUBJECTS).join() },
    repeats: { type: "string" },
  },
});
const MOST_FOR_PROMPTFOO = 10_000;
const absent = whyNoPromptfoo();

function measure(dir, args, options) {
  rmSync(join(dir, "peak.txt"), { force: true });
  const { seconds } = timed(["--require", "./peak.cjs", ...args], { cwd: dir, ...options });
  const peaks = readFileSync(join(dir, "peak.txt"), "utf8").trim().split("\n");
  return { seconds, megabytes: Math.max(...peaks) / 1024 };
}

function round(dir, cases, index, withPromptfoo) {
  const bare = measure(dir, ["bare.js"]);
  const floor = measure(dir, ["floor.js"]);
  const ours = measure(dir, [CLI, "run", "fixtures.jsonl", "--out", `run-${index}`]);
  const { pass } = JSON.parse(readFileSync(join(dir, `run-${index}/summary.json`), "utf8"));
  if (pass !== cases) throw new Error(`Only ${pass} of ${cases} cases passed.`);
  const { args, env } = promptfooCommand(join(dir, `promptfoo-${index}`));
  return { bare, floor, ours, promptfoo: withPromptfoo ? measure(dir, args, { env, under: OFFLINE }) : undefined };
}

function row(name, cases) {
  const { sources, config, fixture } = SUBJECTS[name];
  const lines = Array.from({ length: cases }, (_, n) => JSON.stringify(fixture(n)));
  const withPromptfoo = !absent && cases <= MOST_FOR_PROMPTFOO;
  const files = {
    ...sources,
    "bare.js": BARE_LOOP,
    "floor.js": FLOOR,
    "peak.cjs": PEAK,
    "fixtures.jsonl": lines.join("\n"),
    "trust-boundary.yaml": { graph: "./agent.js:graph", ...config },
    ...(withPromptfoo && promptfooFiles(lines)),
  };
  const repeats = Number(values.repeats ?? (cases <= 100 ? 7 : cases <= 10_000 ? 3 : 1));
  return inProject(files, (dir) => {
    const rounds = Array.from({ length: repeats }, (_, index) => round(dir, cases, index, withPromptfoo));
    const of = (pick) => median(rounds.map(pick));
    const ratio = (who) => `${of((each) => each[who].seconds / each.bare.seconds).toFixed(2)}x`;
    const [seconds, megabytes] = ["seconds", "megabytes"].map((key) => of(({ ours }) => ours[key]));
    const other = withPromptfoo
      ? `${ratio("promptfoo")}, ${of(({ promptfoo }) => promptfoo.megabytes).toFixed(0)} MB`
      : "";
    const cells = [
      name,
      cases,
      `${of(({ bare }) => bare.seconds).toFixed(1)} s`,
      `${seconds.toFixed(1)} s`,
      ratio("ours"),
      ratio("floor"),
      `${megabytes.toFixed(0)} MB`,
      other,
    ];
    console.log(`| ${cells.join(" | ")} |`);
    return { seconds, megabytes, bare: of(({ bare }) => bare.seconds) };
  });
}

console.log(`${machine()}${absent ? `\npromptfoo is not measured: ${absent}.` : ""}\n`);
console.log(
  "| Agent | Cases | Bare loop | Run | Ratio | Floor | Host's peak | promptfoo |\n|---|---|---|---|---|---|---|---|",
);
const growths = [];
for (const name of values.agents.split(",")) {
  const rows = new Map();
  for (const cases of values.cases.split(",").map(Number)) rows.set(cases, await row(name, cases));
  const [from, to] = [rows.get(10_000), rows.get(100_000)];
  const grew = (key) => `${(to[key] / from[key]).toFixed(2)}x`;
  if (from && to)
    growths.push(
      `${name}, from 10,000 to 100,000 cases: time ${grew("seconds")} (the bare loop's ${grew("bare")}), peak memory ${grew("megabytes")}`,
    );
}
console.log(`\n${growths.join("\n")}`);
