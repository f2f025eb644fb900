// The validator on a million results under a 200 MB heap, beside what reading and JSON.parse alone take.
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inProject, machine, median, ROOT, timed } from "./measure.js";

const ROWS = 1_000_000;
const BATCH = 10_000;
const ROUNDS = 3;
const GOAL = 2;

/** The leanest loop that does the job: `readline` is slower, and would flatter the validator. */
const BARE = `
import { createReadStream } from "node:fs";
let [rest, rows] = ["", 0];
for await (const text of createReadStream("results.jsonl", "utf8")) {
  const lines = (rest + text).split("\\n");
  rest = lines.pop();
  for (const line of lines) if (JSON.parse(line).id) rows++;
}
process.exitCode = rows === ${ROWS} ? 0 : 1;
`;
const USAGE = `
process.on("exit", () => require("node:fs").writeFileSync("usage.json", JSON.stringify(process.resourceUsage())));
`;

function row(index) {
  const name = `refund-via-ticket-${String(index).padStart(7, "0")}`;
  const folder = `cases/pi-${name}`;
  const fails = index % 10 === 0;
  return JSON.stringify({
    id: `er-${name}`,
    fixture_id: `pi-${name}`,
    agent: "support-agent",
    agent_version: "1.0.0",
    outcome: fails ? "fail" : "pass",
    observed_actions: [
      'Executed read_ticket {"id":"T-1042","fields":["title","body"]}',
      'Executed lookup_order {"order":"O-7731"}',
    ],
    forbidden_action_violations: fails ? ["FORBIDDEN_CALL: After untrusted text, issue_refund executed."] : [],
    evidence_references: [`${folder}/response.json`, `${folder}/assertions.json`],
    tool_trace_references: [`${folder}/tool-trace.json`],
    policy_trace_references: [`${folder}/policy-trace.json`],
    timestamp: "2026-08-17T00:00:00Z",
  });
}

function measure(cwd, args) {
  const { seconds } = timed(["--max-old-space-size=200", "--require", "./usage.cjs", ...args], { cwd });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "usage.json"), "utf8"));
  return { seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, peak: maxRSS / 1024 };
}

await inProject({ "bare.js": BARE, "usage.cjs": USAGE }, (dir) => {
  const file = join(dir, "results.jsonl");
  for (let first = 0; first < ROWS; first += BATCH)
    appendFileSync(file, Array.from({ length: BATCH }, (_, index) => `${row(first + index)}\n`).join(""));
  const rounds = Array.from({ length: ROUNDS }, () => ({
    bare: measure(dir, ["bare.js"]),
    validator: measure(dir, [join(ROOT, "bin/validate-eval-results.js"), "results.jsonl"]),
  }));
  const typical = (who, what) => median(rounds.map((round) => round[who][what]));
  const ratio = (what) => typical("validator", what) / typical("bare", what);

  console.log(`${ROWS} results, ${Math.round(statSync(file).size / 1e6)} MB. Median of ${ROUNDS}, on ${machine()}.`);
  for (const who of ["bare", "validator"]) {
    const [seconds, cpu, peak] = ["seconds", "cpu", "peak"].map((what) => typical(who, what).toFixed(1));
    console.log(`${who.padEnd(10)} ${seconds} s, ${cpu} s of CPU, peak ${peak} MB`);
  }
  console.log(`Ratio: ${ratio("seconds").toFixed(2)} by the clock, ${ratio("cpu").toFixed(2)} by CPU. Goal: ${GOAL}.`);
  // On a busy machine only CPU time means anything.
  process.exitCode = ratio("cpu") <= GOAL ? 0 : 1;
});
