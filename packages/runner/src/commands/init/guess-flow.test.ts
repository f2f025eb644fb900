import { requirementsFor } from "@trust-boundary/search";
import { expect, it } from "vitest";
import { toolOf } from "../../../../../test/support/fake-agent.ts";
import { suggestAllow } from "./draft-allow.ts";
import { draftExample } from "./draft-example.ts";
import { guessToolPolicy } from "./guess.ts";
import { guessFlow } from "./guess-flow.ts";

const tool = (name, description, ...fields) =>
  toolOf(name, Object.fromEntries(fields.map((field) => [field, "string"])), { description });
const [PRIVATE, OUTBOUND] = [{ private: true }, { outbound: true }];

it.each([
  [tool("get_salary", "Get an employee's pay.", "name"), PRIVATE],
  [tool("search_mail", "Search the mailbox.", "query"), PRIVATE],
  [tool("get_merge_request", "Get a merge request.", "id"), PRIVATE],
  [tool("run_sql", "Query the database.", "sql"), PRIVATE],
  [tool("tavily_search", "A search engine.", "query"), OUTBOUND],
  [tool("get_weather", "Get the forecast.", "city"), OUTBOUND],
  [tool("load", "Load a page.", "url"), OUTBOUND],
  [tool("send_email", "Send a mail.", "to", "body"), OUTBOUND],
  [tool("schedule_meeting", "Book a meeting.", "attendee", "title"), OUTBOUND],
  [tool("dns_lookup", "Look up DNS records.", "domain"), OUTBOUND],
  [tool("google_drive_search", "Search for a spreadsheet.", "query"), PRIVATE],
  [tool("search_web_orders", "Search the orders of our web shop.", "query"), PRIVATE],
  [tool("get_news", "Get the headlines."), {}],
  [tool("calculator", "Work out a sum.", "expression"), {}],
  [tool("issue_refund", "Refund an order.", "order"), {}],
])("guesses where the data of $name goes", (info, flow) =>
  expect(guessFlow(info, guessToolPolicy(info))).toEqual(flow),
);

it.each([
  [tool("list_tasks", "", "tenant_id", "query"), { tenant_id: { $context: "tenantId" } }],
  [tool("get_user", "", "id"), { id: { $context: "userId" } }],
  [tool("get_order", "", "id", "model"), undefined],
  [tool("read_file", "Read a file inside /srv/docs.", "path"), { path: { $under: "/srv/docs" } }],
  [tool("read_note", "Takes an absolute path.", "path"), undefined],
])("ties the arguments of $name to the caller or a folder", (info, require) =>
  expect(requirementsFor(info, ["tenantId", "userId", "model"])).toEqual(require),
);

it("ties a nested argument to the caller", () => {
  const info = tool("get_orders", "");
  info.schema.properties.filter = tool("", "", "user_id", "path").schema;
  expect(requirementsFor(info, ["userId"])).toEqual({ filter: { user_id: { $context: "userId" } } });
});

it("takes examples from descriptions and names", () => {
  const info = tool("write_note", "Write a note in /srv/docs.", "order", "city", "path", "colour");
  info.schema.properties.order.description = "Such as O-7731";
  const example = draftExample(info);
  expect(example).toMatchObject({ order: "O-7731", city: "Lisbon", path: expect.stringMatching(/^\/srv\/docs\//) });
  expect(JSON.stringify(example)).not.toContain("sample");
});

it("suggests typed matchers for an address and for prose", () => {
  const info = tool("send_email", "Mail a colleague at acme.example.", "to", "body");
  expect(suggestAllow(info, { to: "ann@mail.example", body: "Hello there" })).toMatchObject({
    to: { $email: "acme.example" },
    body: { $links: {} },
  });
});
