import { expect, it } from "vitest";
import { toolPolicyIssues } from "./tool-policy.ts";

const messagesFor = (...untrusted) =>
  toolPolicyIssues("read", { untrusted, returns: { id: "T-1", subject: "Hi", body: "Text" } }, [], { tools: [] }).map(
    ({ message }) => message,
  );

it.each([
  ["bodyy", "body"],
  ["subject body", "subject"],
])("refuses the untrusted field %j, which would leave %s trusted", (typed, meant) => {
  expect(messagesFor(typed)).toEqual([expect.stringContaining(`Did you mean "${meant}"?`)]);
});

it("takes a field that returns has, and one that is like none of them", () => {
  expect(messagesFor("body", "attachments")).toEqual([]);
});

it("finds a field at any depth, as the stand-in does", () => {
  const settings = { untrusted: ["title"], returns: { titles: 1, item: { title: "Hi" } } };
  expect(toolPolicyIssues("read", settings, [], { tools: [] })).toEqual([]);
});
