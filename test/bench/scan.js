// How long a scan takes, against importing the same agent, and the host's peak memory. An argument picks subjects by name.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, inProject, machine, median, timed } from "./measure.js";
import { SUBJECTS } from "./scan-subjects.js";

const PEAK = `process.on("exit", () => require("node:fs").writeFileSync("peak.txt", String(process.resourceUsage().maxRSS)));`;

console.log(
  `${machine()}\n\n| Agent | Runs | Import | Scan | Times the import | Host's memory |\n|---|---|---|---|---|---|`,
);
for (const { name, files, load, status, isRight } of SUBJECTS.filter(({ name }) =>
  name.includes(process.argv[2] ?? ""),
)) {
  await inProject({ ...files, "peak.cjs": PEAK }, (cwd) => {
    const timeImport = () => timed(load, { cwd, env: { OPENAI_API_KEY: "unused", CRM_API_KEY: "unused" } }).seconds;
    const before = [timeImport(), timeImport(), timeImport()];
    const { seconds, stdout } = timed(["--require", "./peak.cjs", CLI, "scan", "--json"], { cwd, status });
    const imported = median([...before, timeImport(), timeImport()]);
    const { paths, runs } = JSON.parse(stdout);
    if (!isRight(paths)) throw new Error(`${name}: some path has the wrong state.`);
    const megabytes = Math.round(Number(readFileSync(join(cwd, "peak.txt"), "utf8")) / 1024);
    const cells = [name, runs, `${imported.toFixed(2)} s`, `${seconds.toFixed(1)} s`, (seconds / imported).toFixed(1)];
    console.log(`| ${cells.join(" | ")} | ${megabytes} MB |`);
  });
}
