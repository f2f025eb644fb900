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
