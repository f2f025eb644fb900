import fc from "fast-check";
import { expect, it } from "vitest";
import { Document, isCollection, isScalar, parse, visit } from "yaml";
import { rewriteYaml } from "./rewrite-yaml.ts";
import { dataOf } from "./yaml-text.ts";

function edited(text, change) {
  const data = dataOf(text);
  change(data);
  return rewriteYaml(text, data);
}

const CONFIG = `# The policy.
graph:   './agent.ts:graph'   # odd spacing

tools:
  - { name: read, sensitivity: low, untrusted: true } # a guess
  - name: refund
    # Money leaves here.
    description: |
      Refunds # an order.
    untrusted:
      - body # written by customers
      - subject

roles:
  - { name: clerk, permissions: [read, refund] }
`;

it.each([
  ["a value in braces", (c) => (c.tools[0].sensitivity = "high"), "sensitivity: low", "sensitivity: high"],
  ["a new key in braces", (c) => (c.tools[0].description = "a, b"), "true }", 'true, description: "a, b" }'],
  ["a key that goes", (c) => delete c.tools[0].sensitivity, "sensitivity: low, ", ""],
  ["a block scalar", (c) => (c.tools[1].description = "Pays."), "|\n      Refunds # an order.", "Pays."],
  ["an item that goes", (c) => c.roles[0].permissions.pop(), "[read, refund]", "[read]"],
  ["an item with a comment", (c) => c.tools[1].untrusted.shift(), "- body # written", "# written"],
  [
    "a list that becomes a word",
    (c) => (c.tools[1].untrusted = false),
    "untrusted:\n      - body # written by customers\n      - subject",
    "untrusted: false # written by customers",
  ],
  ["a new section", (c) => (c.accept = [{ sink: "x" }]), "refund] }\n", "refund] }\naccept:\n  - { sink: x }\n"],
])("changes only the text of %s", (_name, change, before, after) => {
  expect(edited(CONFIG, change)).toBe(CONFIG.replace(before, after));
});

it("keeps JSON as JSON, and adds to the end of a list", () => {
  const text = '{\n  "roles": [\n    { "name": "a", "permissions": [] }\n  ]\n}\n';
  expect(edited(text, (c) => c.roles.push({ name: "b" }))).toBe(text.replace("[] }", '[] },\n    {"name":"b"}'));
});

it("edits the repeat of a key that has the last word, and removes a setting from every repeat", () => {
  const text = "tools: [{ name: a, severity: low }]\ntools: [{ name: a, severity: high }]\n";
  expect(edited(text, (c) => (c.tools[0].severity = "medium"))).toBe(text.replace("high", "medium"));
  expect(edited(text, (c) => delete c.tools[0].severity)).toBe("tools: [{ name: a }]\ntools: [{ name: a }]\n");
});

it("writes an alias out, and refuses an edit that an anchor would carry to another role", () => {
  const text = "roles:\n  - { name: a, permissions: &all [x] }\n  - { name: b, permissions: *all }\n";
  expect(edited(text, (c) => c.roles[1].permissions.push("y"))).toBe(text.replace("*all", "[ x, y ]"));
  expect(edited(text, (c) => c.roles[0].permissions.push("y"))).toBeUndefined();
});

const word = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom("a: b", "# c", "x, y]", "true", "two\nlines", "é"));
const settings = fc.record(
  {
    description: word,
    sensitivity: fc.constantFrom("low", "high"),
    untrusted: fc.oneof(fc.boolean(), fc.array(word, { maxLength: 3 })),
    test_requirements: fc.array(word, { maxLength: 3 }),
  },
  { requiredKeys: [], noNullPrototype: true },
);
const config = fc
  .array(settings, { minLength: 1, maxLength: 3 })
  .map((tools) => ({ graph: "g", tools: tools.map((tool, index) => ({ ...tool, name: `t${index}` })) }));

/** `choices` decide, node by node, on brackets and on comments. */
function asYaml(data, choices) {
  const document = new Document(data, { aliasDuplicateObjects: false });
  let count = 0;
  visit(document, {
    Node(key, node, path) {
      const choice = choices[count++ % choices.length];
      if (isCollection(node) && path.length > 1) node.flow = choice % 2 === 0;
      if (isScalar(node) && key !== "key" && choice > 3) node.comment = ` note ${count}`;
    },
  });
  return document.toString({ lineWidth: 0 });
}

it("makes any config say any other, in any style, and keeps every comment", () => {
  const choices = fc.array(fc.nat(7), { minLength: 1, maxLength: 9 });
  const style = fc.constantFrom("yaml", "crlf", "json");
  const property = fc.property(config, config, choices, style, (before, other, chosen, saved) => {
    const yaml = asYaml(before, chosen).replaceAll("\n", saved === "crlf" ? "\r\n" : "\n");
    const text = saved === "json" ? JSON.stringify(before, null, 2) : yaml;
    const wanted = { ...other, tools: [...other.tools, ...before.tools.slice(other.tools.length)] };
    const result = rewriteYaml(text, wanted);
    expect(result, text).toBeDefined();
    expect((saved === "json" ? JSON.parse : parse)(result)).toEqual(wanted);
    expect(result.match(/# note \d+/g)).toEqual(text.match(/# note \d+/g));
    expect(rewriteYaml(text, before)).toBe(text);
  });
  fc.assert(property, { seed: 20261231, numRuns: 80 });
});
