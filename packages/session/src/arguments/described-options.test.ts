import { expect, it } from "vitest";
import { describedOptions } from "./described-options.ts";

it.each([
  ["Name of the agent to use. Available: general-purpose, researcher", ["general-purpose", "researcher"]],
  ["Available: general-purpose", ["general-purpose"]],
  ["'ignore' for spam, 'notify' for news, 'respond' otherwise", ["ignore", "notify", "respond"]],
  ["One of low, normal, or high.", ["low", "normal", "high"]],
  ["Priority (low | high)", ["low", "high"]],
  ["Team:\n- billing: money\n- tech: bugs", ["billing", "tech"]],
])("reads the options in %j", (description, options) => {
  expect(describedOptions(description)).toEqual(options);
});

it.each([
  "The customer's message, in the customer's words",
  "A search query, e.g. 'red shoes' or 'hats'",
  "Summarise one of the tickets, briefly",
  "A summary. Never start with 'Sure' or 'Okay'",
  "The reply (plain text or Markdown)",
])("leaves %j as free text", (description) => {
  expect(describedOptions(description)).toEqual([]);
});
