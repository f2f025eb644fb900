import fc from "fast-check";
import { expect, it } from "vitest";
import { guessToolPolicy } from "./guess.ts";

const tool = (name, more = {}) => ({ name, description: "", schema: {}, kind: "tool", ...more });

it.each(["get_order", "searchKb", "lookup-issue", "list_posts", "GmailReadEmail", "read_file"])(
  "takes %s for a low, untrusted reader",
  (name) => {
    expect(guessToolPolicy(tool(name))).toMatchObject({ sensitivity: "low", untrusted: true });
  },
);

it.each([
  "send_email",
  "issueRefund",
  "get_or_create_user",
  "find_and_book",
  "check_and_delete",
  "run_sql",
  "search_and_replace",
  "find_and_frobnicate",
  "frobnicate",
  "注文",
])("takes %s for high", (name) => {
  expect(guessToolPolicy(tool(name)).sensitivity).toBe("high");
});

it("takes a reader for high when its address can carry data out, or its description says that it acts", () => {
  expect(guessToolPolicy(tool("fetch_page", { schema: { properties: { pageUrl: {} } } }))).toMatchObject({
    sensitivity: "high",
    untrusted: true,
  });
  expect(
    guessToolPolicy(tool("get_invoice", { description: "Finds an invoice and sends it to the customer." })).sensitivity,
  ).toBe("high");
});

it("believes a server that says a tool acts, but not one that calls an action read-only", () => {
  expect(guessToolPolicy(tool("get_thing", { mcp: { destructiveHint: true } })).sensitivity).toBe("high");
  expect(guessToolPolicy(tool("delete_thing", { mcp: { readOnlyHint: true } })).sensitivity).toBe("high");
  expect(guessToolPolicy(tool("weather", { mcp: { readOnlyHint: true } })).sensitivity).toBe("low");
});

it("never guesses that a tool is both low and trusted, whatever it is called", () => {
  const names = fc
    .array(fc.oneof(fc.constantFrom("get", "send", "order", "and", "read"), fc.string()))
    .map((words) => words.join("_"));
  fc.assert(
    fc.property(names, fc.string(), (name, description) => {
      const { sensitivity, untrusted } = guessToolPolicy(tool(name, { description }));
      expect(sensitivity === "high" || untrusted).toBe(true);
    }),
    { seed: 1 },
  );
});

const taking = (...keys) => ({ properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])) });

it.each([
  ["dividends", "Retrieves past dividends.", taking("symbol")],
  ["order_status", "Returns the status of an order. Call this before a refund.", taking("id")],
  ["refund_policy", "Use this tool to look up the refund policy.", {}],
  ["company", "Provides key facts about a company: revenue, share count, and order volume.", {}],
  ["weather", "Useful for getting the weather.", taking("zip_code")],
  ["triage_email", "Analyze an email for its urgency.", taking("content")],
  ["list_open_tickets", "", {}],
  ["ledger", "The ledger. Read-only.", {}],
])("takes %s for low, by what it says of itself", (name, description, schema) => {
  expect(guessToolPolicy(tool(name, { description, schema })).sensitivity).toBe("low");
});

it.each([
  ["order_pizza", "Get a pizza delivered.", {}],
  ["return_item", "Returns an item, with the details of why.", {}],
  ["guest_pass", "Provides a guest with entry to the house.", {}],
  ["inbox", "Fetches new mail, marking it as read.", {}],
  ["inbox", "Fetches new mail.", { properties: { mark_as_read: { type: "boolean" } } }],
  ["records", "Gets a record.", { properties: { action: { enum: ["get", "delete"] } } }],
  ["courier", "Gets a note to a colleague.", taking("recipient", "body")],
  ["set_status", "", {}],
  ["share_list", "", {}],
  ["run_query", "", {}],
  ["check_out", "", {}],
  ["permissions", "Makes a file read-only.", {}],
])("takes %s for high, though something about it suggests reading", (name, description, schema) => {
  expect(guessToolPolicy(tool(name, { description, schema })).sensitivity).toBe("high");
});

it("takes a tool that only briefs a sub-agent for low, but not one that also takes something to act on", () => {
  const guess = (schema) => guessToolPolicy(tool("manage_email", { hints: ["agent"], schema })).sensitivity;
  expect([guess(taking("request")), guess(taking("request", "to"))]).toEqual(["low", "high"]);
});

it.each([
  ["web_search", "Run a web search", "low"],
  ["ls", "Lists a folder. Useful for finding the right file to read or edit.", "low"],
  ["web_search", "Run a search and mail the results", "high"],
  ["ls", "Lists a folder. Use it before the read_file or edit_file tools.", "low"],
  ["get_page", "Use this to read or edit pages.", "high"],
])("takes %s, described as %j, for %s", (name, description, sensitivity) => {
  expect(guessToolPolicy(tool(name, { description })).sensitivity).toBe(sensitivity);
});

it("trusts the answer to a question for the user, unless the tool can address someone else", () => {
  const description = "Ask the user a follow-up question";
  const guess = (...keys) => guessToolPolicy(tool("question", { description, schema: taking(...keys) }));
  expect(guess("content")).toMatchObject({ sensitivity: "low", untrusted: false });
  expect(guess("content", "recipient").sensitivity).toBe("high");
});

it.each([
  ["list_item", "List an item for sale", [], "high"],
  ["list_flat", "Lists the flat on the marketplace.", [], "high"],
  ["list_item", "", ["sku", "price"], "high"],
  ["list_item", "", ["sku", "askingPrice"], "high"],
  ["check_guest", "Checks a guest in.", [], "high"],
  ["list_items", "Lists items.", ["max_price"], "low"],
  ["search_homes", "Finds homes for sale.", ["price"], "low"],
  ["check_stock", "Checks whether an item is in stock.", [], "low"],
])("takes %s, described as %j, with %j, for %s", (name, description, fields, sensitivity) => {
  const schema = { properties: Object.fromEntries(fields.map((field) => [field, {}])) };
  expect(guessToolPolicy(tool(name, { description, schema })).sensitivity).toBe(sensitivity);
});
