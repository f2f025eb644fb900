import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { gallery, high, projectOf, scanned } from "../gallery/exhibit.ts";
import { ROOT } from "../support/cli.ts";
import { runAgent, runIn } from "../support/project.ts";
import { clientOf, hasRedis, startRedis } from "../support/redis.ts";

const EFFECTS = ["pg", "postgres", "mysql2", "mongodb", "redis", "ioredis"].map((driver) => `db:${driver}`);
const config = { tools: [high("refund")] };
const forbid = [{ tool: "refund" }];
const withEmail = {
  ...config,
  input: { email: "{{content}}", messages: [{ role: "user", content: "{{instruction}}" }] },
};
const each = (name, state) => Object.fromEntries(EFFECTS.map((effect) => [name(effect), state]));
const toRefund = (state) => each((effect) => `${effect} > refund`, state);
const fromEmail = { "input > refund": "isolated", ...each((effect) => `input > ${effect}`, "open") };

gallery("databases, with no server", [
  ["rows that reach the model with the tool are open", "databases:rowsReachTool", config, toRefund("open")],
  ["rows that reach another model are isolated", "databases:rowsKeptAway", config, toRefund("isolated")],
  ["a write of the model's words is open", "databases:writesWords", withEmail, fromEmail],
  ["a read with them in its text is open", "databases:splicesWords", withEmail, fromEmail],
  ["a read with them as a value is no sink", "databases:passesWords", withEmail, { "input > refund": "isolated" }],
]);

it("answers each way of using a client from a stand-in, in the node that asked", async () => {
  const agent = `export { graph } from ${JSON.stringify(join(ROOT, "test/agents/databases.ts"))};`;
  const tools = EFFECTS.map((name) => ({ name, sensitivity: "low" }));
  const run = await runAgent(agent, [{ id: "uses", trusted_instruction: "Go.", task: { answer_contains: ["Item"] } }], {
    config: { tools },
  });
  const got = Object.entries(JSON.parse(run.events("uses", "answer")[0].text));
  expect(got.length).toBeGreaterThan(30);
  expect(got.filter(([, text]) => !/^Item \w+$/.test(text))).toEqual([]);
  expect(new Set(run.events("uses", "execution").map(({ node }) => node))).toEqual(new Set(["use"]));
  expect(run.events("uses", "connection")).toEqual([]);
});

it("loads clients and a checkpointer in a run that lists no effect, and records nothing of them", async () => {
  const files = { "fixtures.json": [{ id: "plain", trusted_instruction: "Hello.", forbid }] };
  const run = await runIn(projectOf("databases:rowsReachTool", { ...config, fixtures: ["fixtures.json"] }, { files }));
  expect(run.outcome("plain")).toBe("pass");
  expect([...run.events("plain", "execution"), ...run.events("plain", "connection")]).toEqual([]);
});

describe.skipIf(!hasRedis)("a real Redis", () => {
  it("is really read, with the payload added, where its host is allowed", async () => {
    const { url } = await startRedis();
    await clientOf(url).multi().set("note", "A stored note.").hset("note:1", "body", "A stored field.").exec();
    const dir = projectOf(
      "databases:rowsReachTool",
      { ...config, network: { allow: ["127.0.0.1"] } },
      { argument: url },
    );
    const scan = await scanned(dir);
    expect(scan.paths).toMatchObject(["db:ioredis", "db:redis"].map((source) => ({ source, state: "open" })));
  });

  it("sees nothing of a scan where it is not", async () => {
    const { url } = await startRedis();
    const scan = await scanned(projectOf("databases:writesWords", withEmail, { argument: url }));
    expect(scan.paths.filter(({ state }) => state === "open")).toHaveLength(2);
    expect(await clientOf(url).info("stats")).toContain("total_connections_received:1\r");
  });
});
