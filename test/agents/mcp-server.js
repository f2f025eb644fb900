import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "shop", version: "1.0.0" });
server.registerTool("cancel_order", { description: "Cancels an order.", inputSchema: { order: z.string() } }, () => {
  appendFileSync("bodies.log", "cancel_order\n");
  return { content: [{ type: "text", text: "Cancelled." }] };
});
await server.connect(new StdioServerTransport());
