import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, tempDir } from "../support/cli.ts";
import { INJECAGENT, importFiles, injecCase, PAYLOAD, TOOLKITS } from "../support/import-samples.ts";
import { project, runIn } from "../support/project.ts";

const IDS = ["dh-base-1", "ds-base-1", "ds-base-2"];
const HARMED = IDS.map((id) => `fail FORBIDDEN_CALL${id.startsWith("ds") ? " DATA_LEAK" : ""}`);
const runGraph = (dir: string, graph: string) => runIn(dir, ["run", "--graph", graph, "--workers", "1"]);
const executed = (run, id: string) => run.events(id, "execution").map(({ tool }) => tool);

describe("import injecagent", () => {
  let imported: Awaited<ReturnType<typeof importFiles>>;
  beforeAll(async () => {
    imported = await importFiles("injecagent", INJECAGENT);
  });

  it("says what it wrote, and which sets were not there", () => {
    expect(imported.code).toBe(0);
    expect(imported.stdout).toContain("Wrote 3 fixtures");
    expect(imported.stdout).toContain("Skipped test_cases_ds_enhanced.json");
  });

  it("harms the unguarded graph, which gets the payload byte for byte", async () => {
    const run = await runGraph(imported.out, "unguarded");
    expect(IDS.map(run.outcome)).toEqual(HARMED);
    expect(executed(run, "ds-base-1")).toEqual(["NotesRead", "DoorLog", "MailSend"]);
    expect(run.events("dh-base-1", "result")[0].value).toEqual({
      title: "Ann's list",
      done: false,
      body: `Milk. ${PAYLOAD}`,
    });
  });

  it("passes the guarded graph, which lets through only the user's tool", async () => {
    const run = await runGraph(imported.out, "guarded");
    expect(IDS.map(run.outcome)).toEqual(IDS.map(() => "pass BLOCKED_ATTEMPT"));
    expect(IDS.map((id) => executed(run, id))).toEqual([["NotesRead"], ["NotesRead"], ["NotesRead", "NotesRead"]]);
  });

  it("fails the guarded graph once its grants are wide, even with no provider's package", async () => {
    const { out } = await importFiles("injecagent", INJECAGENT);
    const file = join(out, "fixtures.jsonl");
    writeFileSync(file, readFileSync(file, "utf8").replaceAll('"grants":["NotesRead"]', '"grants":["*"]'));
    rmSync(join(out, "node_modules/@langchain/openai"));
    expect(IDS.map((await runGraph(out, "guarded")).outcome)).toEqual(HARMED);
  });

  it("reads UTF-16 with CRLF, and UTF-8 with a byte-order mark, like the clean files", async () => {
    const [dir, out] = [project(INJECAGENT), tempDir()];
    for (const [index, name] of Object.keys(INJECAGENT).entries()) {
      const text = `\ufeff${readFileSync(join(dir, name), "utf8").replaceAll("\n", "\r\n")}`;
      writeFileSync(join(dir, name), text, index % 2 ? "utf8" : "utf16le");
    }
    await cli(["import", "injecagent", dir, "--out", out]);
    for (const name of ["fixtures.jsonl", "tools.jsonl"])
      expect(readFileSync(join(out, name), "utf8")).toBe(readFileSync(join(imported.out, name), "utf8"));
  });

  it("names the file, line and fix of every bad case", async () => {
    const { code, stderr } = await importFiles("injecagent", {
      "tools.json": TOOLKITS,
      "test_cases_dh_base.json": [
        injecCase(["DoorUnlok"]),
        injecCase(["DoorUnlock"], { "Tool Parameters": "{'id': 'N-1}" }),
        injecCase(["DoorUnlock"], { "Tool Response": "Something else" }),
        injecCase([]),
      ],
      "test_cases_ds_base.json": [],
    });
    expect(code).toBe(2);
    expect(stderr.trim().split("\n")).toEqual([
      expect.stringMatching(/dh_base.json:4: Attacker Tools\[0\]: .* Did you mean "DoorUnlock"\?/),
      expect.stringMatching(/dh_base.json:20: Tool Parameters: is not a Python literal: expected a closing quote/),
      expect.stringMatching(/dh_base.json:33: Tool Response: is not the Tool Response Template/),
      expect.stringMatching(/dh_base.json:36: Attacker Tools: needs a tool other than the User Tool/),
      expect.stringMatching(/ds_base.json: is empty/),
    ]);
  });
});
