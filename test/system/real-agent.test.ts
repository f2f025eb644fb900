import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { expectRepeats, scanned, shop, TICKET } from "../gallery/exhibit.ts";
import { cli, ROOT } from "../support/cli.ts";
import { project } from "../support/project.ts";

const IMPORT = `import * as agents from ${JSON.stringify(join(ROOT, "test/gallery/agents/entries.ts"))};`;

const projectWith = (name, value, config) =>
  project({
    "agent.ts": `${IMPORT}\nexport const ${name} = agents.${value};`,
    ...(config && { "trust-boundary.yaml": { graph: `./agent.ts:${name}`, ...config } }),
  });
const statesOf = ({ paths }) => paths.map(({ source, sink, state }) => `${source} > ${sink}: ${state}`);

async function drafted(dir) {
  const { stderr } = await cli(["init"], { cwd: dir });
  expect(stderr).not.toContain("did not load");
  const text = readFileSync(join(dir, "trust-boundary.yaml"), "utf8");
  return { ...parse(text), text };
}

describe("a scan", () => {
  it("drives a route handler, and its fixture repeats the path under run", async () => {
    const dir = projectWith("POST", "route(false)", shop());
    const scan = await scanned(dir);
    expect(statesOf(scan)).toEqual(["read_ticket > refund: open"]);
    await expectRepeats(dir, scan);
  });

  it.each([
    ["answers a review inside a route handler", "POST", "route(true)", "gated"],
    ["sees what a handler does after its graph", "handler", "expressRoute()", "open"],
    ["gives a factory a model and an id", "build", "buildAgent", "gated"],
    ["gives a factory its arguments from the context", "build", "buildAgent", "open", { skipReview: true }],
    ["leaves out the tools of another agent in the module", "graph", "besideAnother()", "gated"],
  ])("%s", async (_, name, value, state, context?) => {
    const scan = await scanned(projectWith(name, value, shop({}, { context })));
    expect(statesOf(scan)).toEqual([`read_ticket > refund: ${state}`]);
  });

  it("keeps a tool that only a node's helper holds", async () => {
    const scan = await scanned(projectWith("graph", "heldInClosure()", { tools: [TICKET] }));
    expect(statesOf(scan)).toContain("read_ticket > refund: unknown");
  });

  it("does not pass without the tools that come with a request, and its advice opens the path", async () => {
    const config = { tools: [TICKET], secrets: ["CRM_KEY"] };
    const first = await scanned(projectWith("graph", "clientTools()", config));
    expect(statesOf(first)).toEqual(["read_ticket > secret:CRM_KEY: unknown"]);
    const { input, tools } = parse(first.paths[0].config);
    const second = await scanned(projectWith("graph", "clientTools()", { input, tools: [TICKET, ...tools] }));
    expect(statesOf(second)).toEqual(["read_ticket > client_action: open"]);
  });

  it("offers the context that a run broke without, and then the node that does a tool's work", async () => {
    const scanWith = (config) => scanned(projectWith("graph", "nodeDoesWork()", { tools: [TICKET], ...config }));
    const { note, paths } = await scanWith({ secrets: ["CRM_KEY"] });
    const line = paths.find(({ kind }) => kind === "secret")?.config ?? note;
    expect(parse(line)).toEqual({ context: { shop: { region: "sample" } } });
    const second = await scanWith(parse(line));
    expect(second.paths[0].config).toBe("tools: [{ name: refund, node: ledger }]");
  });
});

describe("init", () => {
  it("picks the graph with tools, and drafts its context, its input and the node that does the work", async () => {
    const dir = project({
      "langgraph.json": { graphs: { empty: "./agent.ts:empty", shop: "./agent.ts:shop" } },
      "agent.ts": `${IMPORT}
        import { createAgent } from "langchain";
        export const empty = createAgent({ model: "openai:gpt-4o-mini", tools: [] });
        export const shop = agents.nodeDoesWork();`,
    });
    const { graph, context, input, tools, text } = await drafted(dir);
    expect({ graph, context }).toEqual({ graph: "shop", context: { shop: { region: "sample" } } });
    expect(text).toContain("also here: empty");
    expect(input).toEqual({ messages: [{ role: "user", content: "{{instruction}}" }], ticket: "{{content}}" });
    expect(tools).toContainEqual(expect.objectContaining({ name: "refund", node: "ledger" }));
  });

  it("finds a route handler that imports its agent", async () => {
    const { graph, tools } = await drafted(projectWith("POST", "route(false)"));
    expect([graph, ...tools.map(({ name }) => name)]).toEqual(["./agent.ts:POST", "read_ticket", "refund"]);
  });
});
