import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { DATE, plainValueOf, SLOT } from "./fields.ts";

const dir = mkdtempSync(join(tmpdir(), "fields-"));
let files = 0;
afterAll(() => rmSync(dir, { recursive: true }));

function valueIn(source, name, line = 1) {
  const file = join(dir, `${files++}.ts`);
  writeFileSync(file, source);
  const zod = source.includes(".parse(") ? [{ file: "/node_modules/zod/index.js", line: 1 }] : [];
  return plainValueOf(name, [...zod, { file, line }]);
}

it.each([
  ['const bug: boolean = label.name === "bug";', "name", "bug"],
  ['if (job.status === "failed") stop();\nif (job.status === "paid") go();', "status", "paid"],
  ["rows.find((row) => !row.answered)", "answered", false],
  ["if (Array.isArray(ticket.cc)) send();", "cc", [{}]],
  ["new Date(post.published) > since", "published", DATE],
  ["z.object({ id: z.number(), body: z.string() }).parse(reply)", "id", 1],
  ["z.object({ cc: z.array(z.string()) }).parse(reply)", "cc", [SLOT]],
  ['z.object({ stage: z.enum(["new", "old"]) }).parse(reply)', "stage", "new"],
  ["z.object({ seen: z.iso.datetime() }).parse(reply)", "seen", DATE],
  ["if (!lead || lead.unsubscribed) return;", "unsubscribed", false],
  ['if (issue.labels.includes("bug")) post();', "labels", ["bug", SLOT]],
  ["messages.filter((message) => !message.bot_id)", "bot_id", false],
  ["for (const issue of issues) { if (issue.pull_request) continue; }", "pull_request", false],
  ["if (!order.shipped) return;", "shipped", true],
  ["use(reply.access_token)", "access_token", "K-1"],
])("finds a value that suits %s", (source, name, value) => {
  expect(valueIn(source, name)).toEqual(value);
});

it.each([
  ["z.object({ id: z.number(), body: z.string() }).parse(reply)", "body"],
  ['if (typeof post.body === "string") use(post.body);', "body"],
  ['if (post.body === "") return;', "body"],
  ['if (post.body !== "[deleted]") keep(post);', "body"],
  ['use(post.body === "ping" ? "" : post.body);', "body"],
  ['const form = z.object({ subject: z.enum(["a"]) }); use(ticket.subject);', "subject"],
  ["use(upload.key)", "key"],
  ["if (!ticket.sender) return;", "sender"],
  ["const empty = posts.filter((post) => !post.body);", "body"],
  ["if (!post.quoted) return;\nuse(post.quoted);", "quoted"],
  ['use(author.name);\nif (call.name === "refund") ask();', "name"],
])("leaves free text to the payload in %s", (source, name) => {
  expect(valueIn(source, name)).toBeUndefined();
});

it("passes any comparison with a number", () => {
  const tests = { ">": (a, b) => a > b, ">=": (a, b) => a >= b, "<": (a, b) => a < b, "<=": (a, b) => a <= b };
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(tests)), fc.nat(1e6), (operator, limit) => {
      expect(tests[operator](valueIn(`if (order.weight ${operator} ${limit}) ship();`, "weight"), limit)).toBe(true);
    }),
    { seed: 14, numRuns: 50 },
  );
});
