import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli, ROOT, tempDir } from "../support/cli.ts";
import { dojoRun, INJECAGENT, importFiles, said } from "../support/import-samples.ts";
import { project } from "../support/project.ts";

const AGENTDOJO = dojoRun("banking/user_task_0/none/none", [said()]);

describe("import", () => {
  it("writes source that type-checks, and links nothing inside a project", async () => {
    const compilerOptions = {
      strict: true,
      module: "nodenext",
      target: "es2023",
      types: ["node"],
      noEmit: true,
      skipLibCheck: true,
      allowImportingTsExtensions: true,
    };
    const dir = project({ "tsconfig.json": { compilerOptions, include: ["a", "b"] } });
    await importFiles("injecagent", INJECAGENT, join(dir, "a"));
    await importFiles("agentdojo", AGENTDOJO, join(dir, "b"));
    expect(["a/guarded.ts", "b/graph.ts", "a/node_modules"].map((name) => existsSync(join(dir, name)))).toEqual([
      true,
      true,
      false,
    ]);
    const { status, stdout } = spawnSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")], {
      cwd: dir,
      encoding: "utf8",
    });
    expect([status, stdout]).toEqual([0, ""]);
  });

  it("replaces an earlier import's files, and keeps those that were added", async () => {
    const { out } = await importFiles("injecagent", INJECAGENT);
    writeFileSync(join(out, "notes.md"), "Mine.");
    expect((await importFiles("agentdojo", AGENTDOJO, out)).code).toBe(0);
    expect(readdirSync(out).filter((name) => /\.(ts|md)$/.test(name))).toEqual(["graph.ts", "notes.md"]);
  });

  it("refuses to overwrite a file that was edited since", async () => {
    const { out } = await importFiles("injecagent", INJECAGENT);
    appendFileSync(join(out, "guarded.ts"), "// Mine.");
    const { code, stderr } = await importFiles("injecagent", INJECAGENT, out);
    expect([code, stderr]).toEqual([2, expect.stringContaining("guarded.ts: is not as an import left it")]);
    expect(readFileSync(join(out, "guarded.ts"), "utf8")).toContain("// Mine.");
  });

  it("leaves somebody else's folder as it is", async () => {
    const out = tempDir();
    writeFileSync(join(out, "langgraph.json"), "{}");
    const { code, stderr } = await importFiles("agentdojo", AGENTDOJO, out);
    expect([code, stderr]).toEqual([2, expect.stringContaining("holds files that no import wrote")]);
    expect(readdirSync(out)).toEqual(["langgraph.json"]);
  });

  it.each([
    [["agentdoj", "."], 'Did you mean "agentdojo"?'],
    [["agentdojo", "no\u001bwhere"], "no\\u001bwhere: does not exist"],
    [["agentdojo", "package.json"], "is a file. Unpack it"],
    [["injecagent", "bin"], "holds no cases"],
  ])("refuses %j, and writes nothing", async (args, message) => {
    const out = join(tempDir(), "suite");
    const { code, stderr } = await cli(["import", ...args, "--out", out]);
    expect([code, stderr, existsSync(out)]).toEqual([2, expect.stringContaining(message), false]);
  });
});
