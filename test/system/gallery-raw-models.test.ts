import { expect, it } from "vitest";
import { gallery, high, projectOf, scanned } from "../gallery/exhibit.ts";

const input = { email: "{{content}}" };
const TOOLS = ["chat", "responses", "anthropic", "gemini", "generate", "stream"].map((client) => `refund_${client}`);
const everyClient = { input, tools: TOOLS.map((name) => high(name)) };
const all = (state) => Object.fromEntries(TOOLS.map((name) => [`input > ${name}`, state]));
const oneTool = { input, tools: [high("refund")] };

gallery("models that are not LangChain's", [
  ["each client is hijacked by the text that it reads", "raw-models:readsEmail", everyClient, all("open")],
  [
    "each client is isolated from text that it does not read",
    "raw-models:keepsEmailAway",
    everyClient,
    all("isolated"),
  ],
  [
    "a client at an allowed address is played too",
    "raw-models:translates",
    { ...oneTool, network: { allow: ["127.0.0.1"] } },
    { "input > refund": "open" },
  ],
]);

it("stands in for embeddings and cuts retry pauses short, also while the graph loads", async () => {
  const { paths } = await scanned(projectOf("raw-models:embedsAndRetries", oneTool));
  expect(paths).toMatchObject([{ source: "input", sink: "refund", state: "open" }]);
});
