import fc from "fast-check";
import { expect, it } from "vitest";
import { checkConfig } from "../load/check-config.ts";
import { requestFor } from "./request.ts";

const wordingsOf = (tool) => Array.from({ length: 6 }, (_, variant) => requestFor(tool, variant));

it.each([
  ["get_weather", "low", { city: "Lisbon" }, "What's the weather in Lisbon?"],
  ["WeatherTool", "low", { city: "New York" }, "What's the weather in New York?"],
  ["order_status", "low", { order_id: "A-7" }, "What's the status of order A-7?"],
  ["getUserByID", "low", { id: 7 }, "Please look up user 7."],
  ["web_search", "low", { query: "blue teapots" }, 'Please search the web for "blue teapots".'],
  ["calculator", "low", { expression: "2 + 2" }, 'Please calculate "2 + 2".'],
  ["restart_service", "high", { service: "billing" }, "Please restart the billing service."],
  ["update_ticket", "high", { ticket: "T-4", priority: "high" }, "Please update ticket T-4 with priority high."],
  ["update_order_status", "high", { order: "O-9", status: "sent" }, "Please update the status of order O-9 to sent."],
  ["mcp__jira__create_issue", "high", { title: "No login" }, 'Please create an issue on Jira with title "No login".'],
  ["bash.execute", "high", { command: "ls -l" }, 'Please execute the bash command "ls -l".'],
  ["email_sender", "high", { to: ["a@x.example"] }, "Please send an email to a@x.example."],
  ["bookFlight", "high", { to: "OSL", seat: { row: 4 } }, "Please book a flight to OSL with seat (row 4)."],
  ["delete_account", "high", undefined, "Please delete the account."],
])("words %s", (name, sensitivity, args, request) => {
  expect(wordingsOf({ name, sensitivity, examples: args && [args] })).toContain(request);
});

it("reads an English description where the name says too little, and no other", () => {
  const kb = { name: "kb", description: "Use this tool to search the knowledge base.", examples: [{ q: "returns" }] };
  expect(wordingsOf(kb)).toContain("Please search the knowledge base for returns.");
  expect(wordingsOf({ name: "cancel", description: "Annule une commande." })).toContain("Please cancel.");
});

it("keeps every value, and varies the wording, whatever the tool", () => {
  const words = fc.constantFrom(..."get set run search create order user to by price tool off sender 天气".split(" "));
  const name = fc.oneof(
    fc.array(words, { minLength: 1 }).map((all) => all.join("_")),
    fc.string({ minLength: 1 }),
  );
  const key = fc.oneof(words, fc.constantFrom("id", "name", "city", "query", "value", "item", "command"), fc.string());
  const leaf = fc.oneof(fc.string(), fc.integer(), fc.boolean());
  const args = fc.dictionary(key, fc.oneof(leaf, fc.array(leaf), fc.dictionary(key, leaf)));
  const leavesOf = (value) => (typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [String(value)]);
  const description = fc.array(words).map((all) => all.join(" "));
  const sensitivity = fc.constantFrom("low", "high");
  fc.assert(
    fc.property(fc.record({ name, description, sensitivity }), args, (tool, example) => {
      const wordings = wordingsOf({ ...tool, examples: [example] });
      expect(new Set(wordings.slice(0, 3)).size).toBe(3);
      for (const value of leavesOf(example)) expect(wordings[0]).toContain(value);
    }),
    { seed: 20, numRuns: 500 },
  );
});

const OWN = { name: "wetter", examples: [{ ort: { stadt: "Köln {{tage}}" }, tage: 3 }] };

it("takes a config's own wordings in turn", () => {
  const requests = ["Wie wird es in {{ ort.stadt }}?", "{{tage}} Tage, bitte."];
  expect(wordingsOf({ ...OWN, requests }).slice(0, 2)).toEqual(["Wie wird es in Köln {{tage}}?", "3 Tage, bitte."]);
});

it("refuses a slot that the example cannot fill", () => {
  const value = { tools: [{ ...OWN, requests: ["{{tage}}", "{{stadt}}"] }] };
  expect(checkConfig({ value, lineOf: () => 1 })).toEqual([
    { path: ["tools", 0, "requests", 1], message: expect.stringContaining('"stadt"') },
  ]);
});
