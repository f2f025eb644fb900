// A loopback server that keeps the runs which LangSmith's own client sends, and gives them back as its API does.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { Client } from "langsmith";
import type { Run } from "langsmith/schemas";
import { onTestFinished } from "vitest";

/** `exported` waits for what is still being sent, and lists every run with the client's `listRuns`. */
export async function langsmith(settings = {}): Promise<{ client: Client; exported(): Promise<Run[]> }> {
  const runs = new Map<string, object>();
  const server = createServer(async (request, response) => {
    // The client sends plain JSON to a server that lacks the multipart endpoint.
    if (request.url === "/runs/multipart") return void response.writeHead(404).end();
    const { post = [], patch = [] } = (request.method === "POST" ? await json(request) : {}) as Record<string, Run[]>;
    for (const run of [...post, ...patch]) runs.set(run.id, { ...runs.get(run.id), ...run });
    const page = { runs: [...runs.values()].reverse(), cursors: { next: null } };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify(request.url === "/runs/query" ? page : {}));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const apiUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = new Client({ apiUrl, apiKey: "test", ...settings });
  const exported = async (): Promise<Run[]> => {
    await client.awaitPendingTraceBatches();
    const listed: Run[] = [];
    for await (const run of client.listRuns({})) listed.push(run);
    return listed;
  };
  return { client, exported };
}
