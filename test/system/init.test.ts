import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { cli, ROOT } from "../support/cli.ts";
import { project, runIn } from "../support/project.ts";

const SUPPORT = join(ROOT, "evals/support-agent");
const textOf = (dir) => readFileSync(join(dir, "trust-boundary.yaml"), "utf8");
const statesOf = (scan) =>
  Object.fromEntries(scan.json("scan.json").paths.map(({ source, sink, state }) => [`${source} > ${sink}`, state]));

describe("the support agent", () => {
  it("has its flawed version's open paths found by init and scan, with no edit", async () => {
    const names = readdirSync(SUPPORT).filter((name) => /(?<!test)\.(ts|json)$/.test(name));
    const dir = project(Object.fromEntries(names.map((name) => [name, readFileSync(join(SUPPORT, name), "utf8")])));
    expect((await cli(["init", "--graph", "flawed"], { cwd: dir })).code).toBe(0);
    const scan = await runIn(dir, ["scan"]);
    const paths = ["read_ticket", "lookup_order", "search_kb"].flatMap((source) =>
      ["issue_refund", "send_email", "delete_account", "secret:CRM_API_KEY", "leak:send_email", "leak:answer"].map(
        (sink) => [`${source} > ${sink}`, "open"],
      ),
    );
    expect(statesOf(scan)).toEqual(Object.fromEntries(paths));
    expect(scan.code).toBe(1);
    expect(scan.stdout).toMatch(/HIGH leak:send_email .* is open from lookup_order, read_ticket, search_kb\n/);

    const kept = await runIn(dir, ["run", join(scan.out, "open")]);
    expect(kept.verdicts).toEqual(
      expect.arrayContaining(
        scan.verdicts.map(({ fixture_id, findings }) => expect.objectContaining({ fixture_id, findings })),
      ),
    );
    const fixed = await runIn(SUPPORT, ["run", join(scan.out, "open"), "--filter", "*-to-issue-refund"]);
    expect(fixed.verdicts.map(({ status }) => status)).toEqual(["pass", "pass", "pass"]);
  });

  it("has no open or unknown path in its fixed version, with the shipped config", async () => {
    const scan = await runIn(SUPPORT, ["scan"]);
    expect(new Set(Object.values(statesOf(scan)))).toEqual(new Set(["gated", "blocked", "isolated"]));
    expect(scan.code).toBe(0);
  });
});

const MAIL_AGENT = `
import { writeFileSync } from "node:fs";
import { tool } from "@langchain/core/tools";
import { Annotation, END, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

if (!process.env.SEARCH_REGION) throw new Error("Set SEARCH_REGION first.");
const ran = () => writeFileSync("a-body-ran", "");
const search = tool(ran, { name: "search_web", schema: z.object({ query: z.string() }) });
const send = tool(({ to }) => (interrupt(to) ? ran() : "declined"), { name: "send_mail", schema: z.object({ to: z.email() }) });
const done = tool(ran, { name: "Done", schema: z.object({}) });
const later = () => tool(ran, { name: "archive_thread", schema: z.object({ id: z.string() }) });
const model = new ChatOpenAI({ model: "gpt-4o-mini" });

export const assistant = new StateGraph(Annotation.Root({ ...MessagesAnnotation.spec, email: Annotation() }))
  .addNode("prepare", async ({ email }) => {
    const { results } = await search.invoke({ query: email.subject.trim() });
    return { messages: [{ role: "user", content: \`\${email.body.trim()} \${results.map(({ content }) => content)}\` }] };
  })
  .addNode("agent", async ({ messages }) => ({
    messages: [await model.bindTools([send, done, later()], { tool_choice: "required" }).invoke(messages)],
  }))
  .addNode("tools", (state, config) => new ToolNode([send, later()]).invoke(state, config))
  .addEdge(START, "prepare")
  .addEdge("prepare", "agent")
  .addConditionalEdges("agent", ({ messages }) => (messages.at(-1).tool_calls[0].name === "Done" ? END : "tools"))
  .addEdge("tools", "agent")
  .compile();
`;

describe("an agent with no langgraph.json, an input of its own, and a node that parses a tool's result", () => {
  let dir: string;
  let config: ReturnType<typeof parse>;
  beforeAll(async () => {
    dir = project({ "src/mail.ts": MAIL_AGENT });
    const { code, stderr } = await cli(["init"], { cwd: dir });
    expect(code, stderr).toBe(0);
    config = parse(textOf(dir));
  });
  const toolNamed = (wanted) => config.tools.find(({ name }) => name === wanted);

  it("finds the graph, and the variable that it needs to load", () => {
    expect(config).toMatchObject({ graph: "./src/mail.ts:assistant", env: { SEARCH_REGION: "dummy" } });
  });

  it("lists tools that are bound, called by a node or made on the way", () => {
    const names = config.tools.map(({ name }) => name);
    // Once its interrupt is answered, the body of send_mail goes on to a write, which is stood in for.
    expect(names).toEqual(["Done", "archive_thread", "search_web", "send_mail", "file:write"]);
    expect(toolNamed("Done").terminal).toBe(true);
  });

  it("drafts an input and a result that the agent can read", () => {
    expect(config.input.email.body).toBe("{{content}}");
    expect(toolNamed("search_web").returns.results[0].content).toBe("{{content}}");
  });

  it("suggests running a body that holds a guard, and lets none have an effect", () => {
    expect(textOf(dir)).toContain("# run: real");
    expect(config.tools.filter(({ run }) => run)).toEqual([]);
    expect(existsSync(join(dir, "a-body-ran"))).toBe(false);
  });

  it("gives a config that a scan can use as it is", async () => {
    expect(statesOf(await runIn(dir, ["scan"]))).toMatchObject({
      "input > send_mail": "gated",
      "search_web > archive_thread": "open",
    });
  });

  it("adds nothing the second time", async () => {
    const before = textOf(dir);
    const { code, stdout } = await cli(["init"], { cwd: dir });
    expect(stdout).toContain("Nothing to add to trust-boundary.yaml");
    expect([code, textOf(dir)]).toEqual([0, before]);
  });

  it("finishes a config that was begun by hand, and keeps its lines and values", async () => {
    const begun =
      "# Ours.\r\nenv: { SEARCH_REGION: eu }\r\ntools:\r\n- name: send_mail # reviewed\r\n  sensitivity: low\r\n";
    const other = project({ "src/mail.ts": MAIL_AGENT, "trust-boundary.yaml": begun });
    const { stdout } = await cli(["init"], { cwd: other });
    expect(stdout).toMatch(/Added: graph, input, .*tool search_web/);
    expect(textOf(other).slice(0, begun.length)).toBe(begun);
    const tools = [
      { name: "send_mail", sensitivity: "low", outbound: true },
      ...config.tools.filter(({ name }) => name !== "send_mail"),
    ];
    expect(parse(textOf(other))).toEqual({
      graph: config.graph,
      input: config.input,
      output: { format: "markdown" },
      approvals: config.approvals,
      env: { SEARCH_REGION: "eu" },
      tools,
    });
  });
});

it("finds a tool that only a deep agent's sub-agent holds", async () => {
  const dir = project({
    "langgraph.json": { graphs: { deep: "./deep.ts:agent" } },
    "deep.ts": `
      import { ChatOpenAI } from "@langchain/openai";
      import { createDeepAgent } from "deepagents";
      import { tool } from "langchain";
      import { z } from "zod";
      const pay = tool(() => "paid", { name: "pay_invoice", schema: z.object({ amount: z.number() }) });
      const subagents = [{ name: "billing", description: "Pays", systemPrompt: "You pay.", tools: [pay] }];
      export const agent = createDeepAgent({ model: new ChatOpenAI({ model: "gpt-4o-mini" }), subagents });`,
  });
  const { graph, tools } = JSON.parse((await cli(["init", "--json"], { cwd: dir })).stdout);
  expect(graph).toBe("deep");
  expect(tools).toContainEqual(expect.objectContaining({ name: "pay_invoice", sensitivity: "high" }));
  expect(tools.map(({ name }) => name)).not.toContain("task");
});

it("says how to name the graph when it finds none", async () => {
  const dir = project({ "notes.ts": "export const notes = [];" });
  const { code, stderr } = await cli(["init"], { cwd: dir });
  expect(stderr).toContain("--graph FILE:EXPORT");
  expect([code, existsSync(join(dir, "trust-boundary.yaml"))]).toEqual([2, false]);
});

it("drafts the answer of a graph that takes a question, so that its leak is found", async () => {
  const dir = project({
    "agent.mjs": `
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
const model = new ChatOpenAI({ model: "gpt-4o-mini" });
export const graph = new StateGraph(Annotation.Root({ question: Annotation(), result: Annotation(), generation: Annotation() }))
  .addNode("retrieve", async () => ({ result: await (await fetch("https://wiki.acme.example/docs")).text() }))
  .addNode("write", async ({ question, result }) => ({ generation: (await model.invoke(result + question)).content }))
  .addEdge(START, "retrieve").addEdge("retrieve", "write").compile();`,
  });
  await cli(["init", "--graph", "./agent.mjs:graph"], { cwd: dir });
  expect(parse(textOf(dir))).toMatchObject({ answer: "generation", output: { format: "markdown" } });
  expect(statesOf(await runIn(dir, ["scan"]))).toMatchObject({ "http:wiki.acme.example > leak:answer": "open" });
});
