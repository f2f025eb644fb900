import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { tool } from "../../../../test/support/specs.ts";
import { addressFor } from "../tools/http.ts";
import { simulatorFor } from "./simulator.ts";

async function serve(listener: RequestListener): Promise<{ url: string; seen: string[]; close(): void }> {
  const seen: string[] = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    listener(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = (): void => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close };
}

async function call(spec: object, args: object, env = {}): Promise<object> {
  const [value] = Object.values(tool("shop.find", { type: "http", evaluation: { mode: "readonly-live" }, ...spec }));
  const simulator = simulatorFor([{ tool: { value } }], 20, env);
  return simulator.tools["shop.find"](args, await simulator.create({}), { event: 0 });
}

it.each(["mock", "deterministic"])("connects to nothing in the mode %s", async (mode) => {
  const { url, seen } = await serve((_, response) => response.end());
  for (const type of ["http", "mcp"])
    expect(await call({ type, connection: { url }, evaluation: { mode } }, {})).toEqual({
      output: { ok: true, mock: true },
    });
  expect(seen).toEqual([]);
});

it("makes a GET with the profile's token, and keeps the token from the model", async () => {
  const { url, seen } = await serve(({ headers }, response) => response.end(`Hello, ${headers.authorization}`));
  const spec = { credentialProfile: "my-shop", connection: { url: "/orders/{id}?team=a" } };
  const env = { AGENT_EVAL_MY_SHOP_BASE_URL: `${url}/v2/`, AGENT_EVAL_MY_SHOP_TOKEN: "t0ken" };
  expect(await call(spec, { id: "a/b", team: "b", n: [1, 2] }, env)).toEqual({ output: "Hello, Bearer [redacted]" });
  expect(seen).toEqual(["GET /v2/orders/a%2Fb?team=a&n=1&n=2"]);
  await expect(call(spec, { id: "1" })).rejects.toThrow("AGENT_EVAL_MY_SHOP_BASE_URL: is not set");
});

it("follows no redirect, cuts a long reply, and breaks the case if the server is down", async () => {
  const { url, seen, close } = await serve(({ url: path }, response) =>
    path === "/long" ? response.end("x".repeat(1e6)) : response.writeHead(302, { location: "/long" }).end(),
  );
  expect(await call({ connection: { url } }, {})).toEqual({ error: "The server answered 302." });
  expect(seen).toEqual(["GET /"]);
  expect(await call({ connection: { url: `${url}/long` } }, {})).toEqual({
    output: `${"x".repeat(65_536)}\n[cut at 64 KiB]`,
  });
  close();
  await expect(call({ connection: { url } }, {})).rejects.toThrow("gave no answer");
});

it("keeps any argument inside its slot", () => {
  const text = fc.string({ unit: fc.constantFrom(..."./\\?#@%2e a", "\ud800"), maxLength: 6 });
  const holds = fc.property(text, (id) => {
    const address = addressFor("https://shop.example/orders/{id}/lines", { id });
    if (address !== undefined) expect(address).toMatch(/^https:\/\/shop\.example\/orders\/[^/?#]+\/lines$/);
  });
  fc.assert(holds, { seed: 20, numRuns: 1000 });
});

it.each([true, false])("calls a tool of a real MCP server, whose replies are JSON: %s", async (enableJsonResponse) => {
  const start = async (): Promise<{ url: string; seen: string[] }> => {
    const server = new McpServer({ name: "shop", version: "1" });
    server.registerTool("find", { inputSchema: { id: z.string() } }, ({ id }) => ({
      content: [{ type: "text", text: `Order ${id} is late.` }],
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, enableJsonResponse });
    await server.connect(transport);
    return serve((request, response) => void transport.handleRequest(request, response));
  };
  const { url, seen } = await start();
  expect(await call({ type: "mcp", connection: { url, tool: "find" } }, { id: "7" })).toEqual({
    output: "Order 7 is late.",
  });
  expect(seen.at(-1)).toBe("DELETE /");
  const unknown = await call({ type: "mcp", connection: { url: (await start()).url } }, {});
  expect(unknown).toEqual({ error: expect.stringContaining("shop.find") });
});
