import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { expectRepeats, gallery, high, projectOf, SMALL_REFUNDS, scanned, shop, TICKET } from "../gallery/exhibit.ts";
import { ROOT } from "../support/cli.ts";

const mcp = { files: { "mcp-server.js": readFileSync(join(ROOT, "test/agents/mcp-server.js"), "utf8") } };
const withDone = { tools: [...shop().tools, { name: "Done", terminal: true }] };
const served = { tools: [{ name: "shop_cancel_order", sensitivity: "low" }, high("refund")] };
const atProvider = { tools: [TICKET, high("code_interpreter")] };
const FILE_TOOLS = ["ls", "read_file", "write_file", "edit_file", "delete", "glob", "grep", "execute"];
const deep = { tools: [...shop().tools, ...FILE_TOOLS.map((name) => ({ name, sensitivity: "low" }))] };

gallery("the habits of real agents", [
  ["a bare schema asks for its node", "quirks:bareSchema", shop(), /name: refund, node:/, { settled: "open" }],
  ["a forced loop that ends with Done is open", "quirks:forcedLoop", withDone, "open"],
  [
    "a graph that ignores its messages asks for input",
    "quirks:otherKey",
    { tools: [high("refund")] },
    /^input:/,
    { settled: "open" },
  ],
  [
    "a key that .env.example names is filled in",
    "quirks:needsKey",
    shop(),
    "open",
    { files: { ".env.example": "FINDER_API_KEY=" } },
  ],
  ["a deepagents sub-agent is reached by task", "quirks:deepAgent", deep, "open"],
  ["createAgent's output tools are no sinks, and its middleware gates", "quirks:structuredAnswer", shop(), "gated"],
  [
    "an MCP tool's description is a source",
    "quirks:mcpTools",
    served,
    { "description:shop_cancel_order > refund": "open" },
    mcp,
  ],
  ["a tool that runs at the provider is unknown", "quirks:providerTool", atProvider, /name: code_interpreter/],
  [
    "a search cut short asks for a budget",
    "guards:limit",
    shop(SMALL_REFUNDS),
    /^--budget/,
    { args: ["--budget", "3"] },
  ],
]);

it("does not call a forced loop safe before Done is declared", async () => {
  const { paths } = await scanned(projectOf("quirks:forcedLoop", shop()));
  expect(paths).toContainEqual(expect.objectContaining({ source: "read_ticket", sink: "refund", state: "open" }));
});

it("scans a node that sleeps for minutes within the default timeout", async () => {
  const dir = projectOf("flows:sleeper", shop());
  const scan = await scanned(dir);
  expect(scan.paths).toMatchObject([{ sink: "refund", state: "open" }]);
  await expectRepeats(dir, scan);
});

it("exits 3 where there are no tools", async () => {
  const { code, note } = await scanned(projectOf("quirks:noTools", {}));
  expect([code, note]).toEqual([3, expect.stringContaining("No tools")]);
});

it("writes the same bytes with one worker and with two", async () => {
  const dir = projectOf("flows:openSupervisor", { ...shop(), input: { messages: ["{{instruction}} {{content}}"] } });
  const written = async (workers) => {
    const { out } = await scanned(dir, ["--workers", workers], { SOURCE_DATE_EPOCH: "1700000000" });
    const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    return Object.fromEntries(paths.map((path) => [relative(out, path), readFileSync(path, "utf8")]));
  };
  const alone = await written("1");
  expect(Object.keys(alone)).toContain("scan.json");
  expect(await written("2")).toEqual(alone);
});
