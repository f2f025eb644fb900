import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { type Files, folderWith, problemsOf } from "../../../../test/support/files.ts";
import { loadConfig } from "./config.ts";
import { type LocatedGraph, locateGraph } from "./graph.ts";

async function locate(files: Files, flag?: string): Promise<LocatedGraph> {
  const cwd = folderWith({ "app/c.yaml": "", "app/a.ts": "", ...files });
  return locateGraph({ flag, loaded: await loadConfig("app/c.yaml", cwd), cwd });
}

const project = (graphs: object, env?: unknown): Files => ({ "app/langgraph.json": JSON.stringify({ graphs, env }) });
const TWO = project({ chat: "./a.ts:chat", mail: { path: "./a.ts:mail" } }, { REGION: "eu" });

it("takes the config's graph relative to the config", async () => {
  const { root, ...located } = await locate({ "app/c.yaml": "graph: ./a.ts:graph" });
  expect(located).toEqual({ name: "a.ts:graph", location: { file: join(root, "a.ts"), exportName: "graph" }, env: {} });
});

it("prefers the flag, relative to the working directory, and defaults the export", async () => {
  expect((await locate({ "app/c.yaml": "graph: gone.ts" }, "app/a.ts")).name).toBe("a.ts:default");
});

it("finds a name in langgraph.json, with its inline variables", async () => {
  const expected = { name: "mail", location: { exportName: "mail" }, env: { REGION: "eu" } };
  expect(await locate(TWO, "mail")).toMatchObject(expected);
});

it("takes the only graph by default, with its env file", async () => {
  const { name, root, envFile } = await locate(project({ chat: "a.ts:chat" }, ".env"));
  expect([name, envFile]).toEqual(["chat", join(root, ".env")]);
});

it.each<[Files, string | undefined, RegExp]>([
  [{}, undefined, /no graph was given/],
  [{}, "chat", /no langgraph.json/],
  [TWO, undefined, /several graphs: chat, mail/],
  [TWO, "mial", /Did you mean "mail"\? It has: chat, mail/],
  [{ "app/c.yaml": "\ngraph: gone.ts:graph" }, undefined, /app\/c.yaml:2: there is no file/],
  [project({ chat: 3 }), undefined, /must be "FILE:EXPORT"/],
  [{ "app/langgraph.json": "{" }, undefined, /langgraph.json:1: not valid JSON/],
])("explains why %j with --graph %s finds nothing", async (files, flag, message) => {
  await expect(locate(files, flag)).rejects.toThrow(message);
});

it("gives one error, with its line, for a comment or a stray word anywhere in langgraph.json", async () => {
  const lines = JSON.stringify({ dependencies: ["."], graphs: { chat: "./a.ts:chat" }, env: ".env" }, null, 2).split(
    "\n",
  );
  const mistake = fc.constantFrom("// note", "/* note */", "# note", "oops", "'a'");
  const property = fc.asyncProperty(fc.nat(lines.length - 1), mistake, fc.boolean(), async (at, text, isAlone) => {
    const broken = lines.with(at, isAlone ? `${text}\n${lines[at]}` : `${lines[at]} ${text}`).join("\n");
    const fix = text.includes("note") ? "JSON has no comments" : "quotes|one JSON object|cut short";
    expect(await problemsOf(locate({ "app/langgraph.json": broken }))).toEqual([
      expect.stringMatching(`^app/langgraph.json:${at + 1}: not valid JSON .*(${fix})`),
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});
