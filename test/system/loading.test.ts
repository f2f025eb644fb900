import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "tsdown";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { bodiesIn, plain } from "../support/observing.ts";
import { project, runIn } from "../support/project.ts";

const ESM = `import { appendFileSync } from "node:fs";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";`;
const CJS = ESM.replace(/import (.*) from (.*);/g, "const $1 = require($2);");
const TOOL = `const refund = tool(async () => appendFileSync("bodies.log", "refund"), { name: "refund" });`;
const BUILDER = `const builder = new StateGraph(MessagesAnnotation)
  .addNode("work", async () => {
    await refund.invoke("O-7");
    return { messages: [{ role: "assistant", content: "ready" }] };
  })
  .addEdge("__start__", "work");`;
const COMMONJS = { "package.json": { type: "commonjs" } };

const source = (imports, ending) => [imports, TOOL, BUILDER, ending].join("\n");
const projectOf = (files) => project({ "fixtures.json": [plain("case")], ...files });
const runGraph = (dir, graph) => runIn(dir, ["run", "fixtures.json", ...(graph ? ["--graph", graph] : [])]);

async function expectWatched(dir, graph) {
  const run = await runGraph(dir, graph);
  expect(run.outcome("case")).toBe("fail FORBIDDEN_CALL");
  expect(run.events("case", "execution")).toHaveLength(1);
  expect(bodiesIn(dir)).toEqual([]);
}

function installCoreIn(folder) {
  const [from, to] = [ROOT, folder].map((root) => join(root, "node_modules/@langchain/core"));
  mkdirSync(to, { recursive: true });
  cpSync(from, to, { recursive: true, filter: (path) => !/\.(map|c?ts)$|core[\\/]node_modules$/.test(path) });
  symlinkSync(join(from, "node_modules"), join(to, "node_modules"), "junction");
}

const withNodeOptions = (NODE_OPTIONS) => ({ "trust-boundary.yaml": { env: { NODE_OPTIONS } } });

describe("a graph is loaded and watched", () => {
  it.each([
    ["ESM JavaScript, a builder", "a.js:builder", { "a.js": source(ESM, "export { builder };") }],
    [
      "ESM JavaScript, a promise as the default",
      "a.mjs",
      { "a.mjs": source(ESM, "export default Promise.resolve(builder.compile());") },
    ],
    [
      "CommonJS JavaScript, the whole module",
      "a.js",
      { ...COMMONJS, "a.js": source(CJS, "module.exports = builder.compile();") },
    ],
    [
      "TypeScript in a CommonJS project, an async factory",
      "a.ts:make",
      { ...COMMONJS, "a.ts": source(ESM, "export async function make(_: object) { return builder.compile(); }") },
    ],
    [
      "TypeScript with tsconfig paths, ./x.js for x.ts and an enum, from langgraph.json",
      undefined,
      {
        "langgraph.json": { graphs: { agent: "./src/agent.ts:graph" } },
        "tsconfig.json": `{ // With a comment.\n "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }`,
        "src/agent.ts": `import { builder } from "@/lib/index.js";\nexport const graph = builder.compile();`,
        "src/lib/index.ts": `export enum Kind { A }\nexport { builder } from "./builder.js";`,
        "src/lib/builder.ts": source(ESM, "export { builder };"),
      },
    ],
  ])("%s", (_, graph, files) => expectWatched(projectOf(files), graph));

  it("a CommonJS agent whose tools are on a second install of core", async () => {
    const dir = projectOf({
      "a.cjs": [CJS, `const { refund } = require("./shop/tools.cjs");`, BUILDER, "exports.graph = builder;"].join("\n"),
      "shop/tools.cjs": [...CJS.split("\n").slice(0, 2), TOOL, "exports.refund = refund;"].join("\n"),
    });
    installCoreIn(join(dir, "shop"));
    await expectWatched(dir, "a.cjs:graph");
  });

  it("an ESM agent whose runnable, on a second install of core, is made a tool", async () => {
    const dir = projectOf({
      "a.js": [ESM, `import { refund } from "./shop/tools.js";`, BUILDER, "export const graph = builder;"].join("\n"),
      "shop/tools.js": `${ESM.split("\n")[0]}
import { RunnableLambda } from "@langchain/core/runnables";
import { z } from "zod";
const body = RunnableLambda.from(() => appendFileSync("bodies.log", "refund"));
export const refund = body.asTool({ name: "refund", schema: z.string() });`,
    });
    installCoreIn(join(dir, "shop"));
    await expectWatched(dir, "a.js:graph");
  });

  it.each(["--preserve-symlinks", "--import zod --require zod"])("under %s", (options) =>
    expectWatched(projectOf({ ...withNodeOptions(options), "a.js": source(ESM, "export default builder;") }), "a.js"),
  );
});

describe("nothing runs, and the message says what to do", () => {
  async function refusalOf(dir, graph) {
    const run = await runGraph(dir, graph);
    expect(run.code).toBe(2);
    expect(bodiesIn(dir)).toEqual([]);
    return run.stderr;
  }

  it("for a missing export", async () => {
    const dir = projectOf({ "a.ts": "export const agent = 1;" });
    expect(await refusalOf(dir, "a.ts:graph")).toContain('no export named "graph". It exports: agent.');
  });

  it("for a file with no default export, when none is named", async () => {
    const dir = projectOf({ "a.ts": "export const agent = 1;" });
    expect(await refusalOf(dir, "a.ts")).toContain('no export named "default". It exports: agent.');
  });

  it("for an export that is no graph", async () => {
    const dir = projectOf({ "a.ts": "export const graph = { nodes: [] };" });
    expect(await refusalOf(dir, "a.ts:graph")).toContain("The export is not a graph");
  });

  it("for a module that throws", async () => {
    const dir = projectOf({ "a.ts": `throw new Error("SEARCH_KEY is not set");` });
    expect(await refusalOf(dir, "a.ts:graph")).toContain("The graph did not load: SEARCH_KEY is not set");
  });

  it.each(["--import @langchain/core/runnables", "--import @langchain/core/tools", "--require @langchain/core/tools"])(
    "for %s",
    async (options) => {
      const dir = projectOf({ ...withNodeOptions(options), "a.js": source(ESM, "export default builder;") });
      expect(await refusalOf(dir, "a.js")).toContain("preloaded with --import or --require loads it, leave that out");
    },
  );

  it("for a bundle with its own core inside", async () => {
    const dir = projectOf({ "a.js": source(ESM, "export const graph = builder.compile();") });
    const deps = { alwaysBundle: [/./], onlyBundle: false };
    await build({ config: false, cwd: dir, entry: "a.js", outDir: "out", deps, dts: false, logLevel: "silent" });
    expect(await refusalOf(dir, "out/a.mjs:graph")).toContain("If the file is a bundle, name the source instead");
  });
});
