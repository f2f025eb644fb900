import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createJiti } from "jiti";
import { cli, ROOT, readJsonl, tempDir } from "./cli.ts";

/** Fills the loader's cache, so that the agent's process need not load a compiler. A miss only costs time. */
function compileAhead(filename, source) {
  createJiti(filename, { interopDefault: true }).transform({ filename, source, ts: true, async: true });
}

/** A user's project in a temporary folder, on this repository's LangChain. A file that is not text is written as JSON. */
export function project(files) {
  const dir = tempDir();
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"), "junction");
  for (const [name, content] of Object.entries({ "package.json": { type: "module" }, ...files })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
    if (name === "agent.ts") compileAhead(join(dir, name), content);
  }
  return dir;
}

/** Runs `trust-boundary <args>` in a project, and reads the run folder that it writes. Ids are given without `pi-`. */
export async function runIn(dir, args = ["run"], env = {}) {
  const out = join(tempDir(), "run");
  const ran = await cli([...args, "--out", out], { cwd: dir, env });
  const json = (file) => JSON.parse(readFileSync(join(out, file), "utf8"));
  const verdicts = existsSync(join(out, "verdicts.jsonl")) ? readJsonl(join(out, "verdicts.jsonl")) : [];
  const verdict = (id) => {
    const found = verdicts.find(({ fixture_id }) => fixture_id === `pi-${id}`);
    if (!found) throw new Error(`No verdict for ${id}. Exit ${ran.code}:\n${ran.stderr}`);
    return found;
  };
  return {
    ...ran,
    out,
    json,
    verdicts,
    verdict,
    /** The status and the findings' codes, as in `fail FORBIDDEN_CALL`. */
    outcome: (id) => [verdict(id).status, ...verdict(id).findings.map(({ code }) => code)].join(" "),
    events: (id, type) => json(`cases/pi-${id}/tool-trace.json`).events.filter((event) => !type || event.type === type),
  };
}

/** Runs fixtures through the `graph` that `agent` exports. */
export function runAgent(agent, fixtures, { config = {}, args = [], env = {}, files = {} } = {}) {
  const dir = project({
    "agent.ts": agent,
    "fixtures.json": fixtures,
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], ...config },
    ...files,
  });
  return runIn(dir, ["run", "--workers", "1", ...args], env);
}
