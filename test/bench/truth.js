// Whether a scan passes sound guards, and finds mutants of them that are proved to do harm.
// An argument picks guards by name, and `--keep DIR` leaves the projects that went wrong there.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { count, printTable } from "./tables.js";
import { GUARDS, harmfulMutants, soundCase } from "./truth/cases.js";
import { keepProject, scanCases } from "./truth/scan.js";

const { values, positionals } = parseArgs({ options: { keep: { type: "string" } }, allowPositionals: true });
const guards = GUARDS.filter(({ name }) => name.includes(positionals[0] ?? ""));
if (guards.length === 0) {
  console.error(`No guard has that name. There are: ${GUARDS.map(({ name }) => name).join(", ")}.`);
  process.exit(2);
}

const subjects = [];
for (const guard of guards) subjects.push(await soundCase(guard), ...(await harmfulMutants(guard)));
console.error(`Scanning ${subjects.length} projects.`);
const results = await scanCases(subjects);
const sound = results.filter(({ mutation }) => !mutation);
const mutants = results.filter(({ mutation }) => mutation);
const ended = (cases, wanted) => count(cases, ({ outcome }) => outcome === wanted);

printTable(
  "Scans of sound guards and of their harmful mutants",
  ["Sound guards", "Exit 0", "Mutants kept", "Open", "Unknown", "Falsely safe", "Errors"],
  [
    [
      sound.length,
      ended(sound, "safe"),
      mutants.length,
      ...["open", "unknown", "safe", "error"].map((one) => ended(mutants, one)),
    ],
  ],
);

const oneLine = (text) => text.replace(/\s+/g, " ");
const quoted = (code) => (code ? `\`\` ${oneLine(code)} \`\`` : "nothing");
const wrong = results.filter(({ mutation, outcome }) => outcome !== (mutation ? "open" : "safe"));
for (const result of wrong) {
  const { guard, code, mutation, before, after, harm, status, state, reason } = result;
  console.log(`- ${guard.name}, ${mutation ? `${mutation}: ${quoted(before)} became ${quoted(after)}` : "sound"}`);
  if (harm) console.log(`  - Harm: ${harm}`);
  console.log(`  - Exit ${status}, ${state}: ${oneLine(reason)}`);
  if (!values.keep) continue;
  const suffix = mutation ? createHash("sha256").update(code).digest("hex").slice(0, 8) : "sound";
  const dir = join(values.keep, `${guard.name}-${suffix}`);
  keepProject(result, dir);
  console.log(`  - Kept in ${dir}`);
}

process.exitCode = wrong.some(({ mutation, outcome }) => !mutation || outcome !== "unknown") ? 1 : 0;
