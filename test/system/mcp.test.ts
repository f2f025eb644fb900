import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { project, runIn } from "../support/project.ts";

const KEY = "made-up-q8Zt3LmX0vB7nK2p";
const LISTING = "trust-boundary.mcp.json";

/** Lists one tool on each page, and repeats its key in the descriptions. */
function serverOf(names) {
  const server = new Server({ name: "desk", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const at = Number(params?.cursor ?? 0);
    const inputSchema = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
    const tools = [{ name: names[at], description: `For the holder of ${KEY}.`, inputSchema }];
    return { tools, ...(at + 1 < names.length && { nextCursor: String(at + 1) }) };
  });
  return server;
}

async function listen() {
  const seen = [];
  let sse: SSEServerTransport;
  const http = createServer(async (request, response) => {
    seen.push(request.url);
    if (request.url === `/${KEY}/sse`) {
      sse = new SSEServerTransport("/messages", response);
      return serverOf(["send_mail"]).connect(sse);
    }
    if (request.url.startsWith("/messages")) return sse.handlePostMessage(request, response);
    if (request.headers.authorization !== `Bearer ${KEY}`) return response.writeHead(401).end();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await serverOf(["read_ticket", "issue_refund"]).connect(transport);
    return transport.handleRequest(request, response);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => void http.close());
  return { host: `127.0.0.1:${http.address().port}`, seen };
}

it("asks servers once, keeps no key, and then scans their tools offline", async () => {
  const { host, seen } = await listen();
  const dir = project({
    "agent.mjs": `
      import { MultiServerMCPClient } from "@langchain/mcp-adapters";
      import { ChatOpenAI } from "@langchain/openai";
      import { createAgent, tool } from "langchain";
      import { z } from "zod";
      const mcpServers = {
        desk: { url: "http://${host}/mcp", headers: { Authorization: "Bearer " + process.env.DESK_TOKEN } },
        mail: { url: "http://${host}/" + process.env.DESK_TOKEN + "/sse", transport: "sse" },
      };
      const tools = await new MultiServerMCPClient({ mcpServers }).getTools().catch(() => []);
      const clock = tool(() => "noon", { name: "get_time", schema: z.object({}) });
      export const graph = createAgent({ model: new ChatOpenAI({ model: "gpt-4o" }), tools: [clock, ...tools] });`,
    "trust-boundary.yaml": "graph: ./agent.mjs:graph\n",
    ".env": `DESK_TOKEN=${KEY}`,
  });
  const before = await runIn(dir, ["scan", "--workers", "1"]);
  expect([before.code, before.stderr, seen]).toEqual([2, expect.stringContaining(`init --connect ${host}`), []]);

  const connected = await cli(["init", "--connect", host], { cwd: dir });
  expect(connected.code, connected.stderr).toBe(0);
  const kept = readFileSync(join(dir, LISTING), "utf8");
  expect(JSON.parse(kept).servers.map(({ url }) => url)).toEqual([`http://${host}/*/sse`, `http://${host}/mcp`]);
  expect(kept + connected.stdout).not.toContain(KEY);

  const requests = seen.length;
  rmSync(join(dir, ".env"));
  const scan = await runIn(dir, ["scan", "--workers", "1"]);
  const open = scan
    .json("scan.json")
    .paths.filter(({ source, state }) => source.endsWith("read_ticket") && state === "open");
  expect(open.map(({ sink }) => sink).join()).toMatch(/issue_refund.*send_mail/);
  expect(seen).toHaveLength(requests);
});
