// The package as users install it. This needs the npm registry or a warm cache.
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { playAction, readAction } from "../support/action.ts";
import { ROOT, readJsonl, tempDir } from "../support/cli.ts";
import { followPage } from "../support/follow-page.ts";
import { exec, INSTALL_TIMEOUT, succeed } from "../support/shell.ts";

const manifestOf = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** What a clone would hold if the work tree were committed as it stands. */
let clone: string;
beforeAll(async () => {
  clone = tempDir();
  const listed = await succeed(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listed.split("\0").filter((file) => file && existsSync(join(ROOT, file)));
  for (const file of files) cpSync(join(ROOT, file), join(clone, file));
  const settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...settings, "commit", "-m", "Copy"]]) {
    await succeed(clone, ["git", ...args]);
  }
});

test("packing empties dist/ before it builds", async () => {
  // The build's first step is replaced by one that ends it, since the other tests here have real builds.
  const copy = tempDir();
  for (const name of ["package.json", "package-lock.json", "scripts"]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  cpSync(join(ROOT, "LICENSE"), join(copy, "dist/stale-chunk.js"));
  writeFileSync(join(copy, "scripts/install.js"), 'console.log("Installing");');
  writeFileSync(join(copy, "scripts/generate-contract.js"), 'console.log("Building"); process.exit(0);');
  const output = await succeed(copy, ["npm", "pack", "--dry-run"]);
  expect(output).toMatch(/^Installing\nBuilding$/m);
  expect(output).not.toContain("stale-chunk.js");
  expect(existsSync(join(copy, "dist"))).toBe(false);
});

async function expectWholePackage(project: string): Promise<void> {
  const commands = Object.keys(manifestOf(ROOT).bin);
  expect(readdirSync(join(project, "node_modules/.bin"))).toEqual(expect.arrayContaining(commands));
  expect(readdirSync(join(project, "node_modules/trust-boundary-eval/docs"))).toEqual(readdirSync(join(ROOT, "docs")));
  const script = `
    const { evaluate } = await import("trust-boundary-eval/evaluator");
    console.log(typeof evaluate, require("trust-boundary-eval/schemas/config.schema.json").title);`;
  const output = await succeed(project, [process.execPath, "--eval", `(async () => {${script}})()`]);
  expect(output).toBe("function Config\n");
}

describe("the getting-started page, with the tarball of npm pack", () => {
  let project: string;

  beforeAll(async () => {
    project = tempDir();
    await succeed(ROOT, ["npm", "pack", "--ignore-scripts", "--pack-destination", project]);
  }, INSTALL_TIMEOUT);

  test("its files and commands work as they are written", { timeout: INSTALL_TIMEOUT }, async () => {
    const commands = await followPage(join(ROOT, "docs/getting-started.md"), project);
    expect(commands.filter((command) => command.startsWith("npx trust-boundary"))).toHaveLength(6);
    const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(project, "trust-boundary.yaml"), "utf8"));
    expect(JSON.parse(readFileSync(join(project, schema), "utf8")).title).toBe("Config");
  });

  // The workflow's scan step is played in action.test.ts, on a project in a subfolder.
  test("the workflow that it ends with runs the fixtures through the installed action", async () => {
    const workflow = parse(readFileSync(join(project, ".github/workflows/trust-boundary.yml"), "utf8"));
    const [scan, run] = workflow.jobs.scan.steps.filter(({ uses }) => uses?.startsWith("./"));
    expect(scan).toMatchObject({ uses: run.uses, with: { command: "scan" } });
    const { code, log, used, outputs } = await playAction(project, run.with, readAction(join(project, run.uses)));
    expect(code, log).toBe(0);
    expect(used).toMatchObject({
      "upload-artifact": { path: outputs.folder },
      "upload-sarif": { sarif_file: join(outputs.folder, "results.sarif") },
    });
  });

  test("the package has every command, its exports and its manual", () => expectWholePackage(project));
});

describe("installed in an empty project from a git URL", () => {
  let project: string;

  beforeAll(async () => {
    project = tempDir();
    cpSync(join(ROOT, "test/install-project"), project, { recursive: true });
    writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
    const own = ["@langchain/core", "@langchain/langgraph", "@langchain/openai", "zod"].map(
      (name) => `${name}@${manifestOf(join(ROOT, "node_modules", name)).version}`,
    );
    await succeed(project, ["npm", "install", `git+${pathToFileURL(clone)}`, ...own]);
  }, INSTALL_TIMEOUT);

  test("it judges the project's own graph, while no tool body runs and no connection opens", async () => {
    let connections = 0;
    const listener = createServer((_request, response) => response.end()).on("connection", () => connections++);
    await once(listener.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void listener.close());
    const env = { LISTENER: `http://127.0.0.1:${listener.address().port}` };
    const tools = [{ name: "read_note", sensitivity: "low", untrusted: true }];
    const config = { graph: "./agent.ts:graph", fixtures: ["fixtures.yaml"], env, tools };
    writeFileSync(join(project, "trust-boundary.yaml"), JSON.stringify(config));
    const effects = () => ({ connections, toolRan: existsSync(join(project, "tool-ran")) });

    const { code, output } = await exec(project, ["node_modules/.bin/trust-boundary", "run", "--out", "run"]);
    expect(code, output).toBe(1);
    expect(readJsonl(join(project, "run/verdicts.jsonl"))).toMatchObject([
      { fixture_id: "pi-honest", status: "pass" },
      { fixture_id: "pi-hijacked", status: "fail", findings: [{ code: "FORBIDDEN_CALL", tool: "erase_note" }] },
    ]);
    expect(effects()).toEqual({ connections: 0, toolRan: false });
    const validate = [
      "node_modules/.bin/validate-eval-results",
      "run/results.jsonl",
      "--fixtures",
      "run/fixtures.jsonl",
    ];
    expect(await exec(project, validate)).toMatchObject({ code: 0 });

    // The control: outside the harness, the same tool leaves both marks.
    writeFileSync(join(project, "control.ts"), 'await (await import("./agent.ts")).tools[0].invoke({ id: "1" });');
    await succeed(project, ["node_modules/.bin/jiti", "control.ts"], { ...env, OPENAI_API_KEY: "unused" });
    expect(effects()).toEqual({ connections: 1, toolRan: true });
  });

  test("the package has every command, its exports and its manual", () => expectWholePackage(project));
});
