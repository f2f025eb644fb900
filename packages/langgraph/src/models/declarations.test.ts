import fc from "fast-check";
import { expect, it } from "vitest";
import { type Declaration, toolsDeclaredBy, withDescription } from "./declarations.ts";
import { type CallOptions, requestOf } from "./request.ts";

const schema = { type: "object", properties: { order: { type: "string" } } };
type Shape = (head: { name: string; description: string }) => Declaration;
const SHAPES: Shape[] = [
  (head) => ({ type: "function", function: { ...head, parameters: schema } }),
  (head) => ({ type: "function", ...head, parameters: schema }),
  (head) => ({ type: "namespace", name: "shop", tools: [{ type: "function", ...head, parameters: schema }] }),
  (head) => ({ ...head, input_schema: schema }),
  (head) => ({ toolSpec: { ...head, inputSchema: { json: schema } } }),
  (head) => ({ functionDeclarations: [{ ...head, parameters: schema }] }),
  (head) => ({ function_declarations: [{ ...head, parametersJsonSchema: schema }] }),
];

it("reads a tool in any provider's shape, and plants text in that tool alone", () => {
  const shapes = fc.array(fc.constantFrom(...SHAPES), { minLength: 1, maxLength: 4 });
  const property = fc.property(shapes, fc.nat(4), fc.string(), fc.string(), (all, target, description, text) => {
    const declared = all.map((shape, at) => shape({ name: `tool_${at}`, description }));
    const before = structuredClone(declared);
    const read = declared.map((entry) => withDescription(entry, `tool_${target}`, text)).flatMap(toolsDeclaredBy);
    const described = (at: number): string => (at === target ? `${description}\n${text}` : description);
    expect(read).toEqual(
      all.map((_, at) => ({ name: `tool_${at}`, description: described(at), schema, kind: "schema" })),
    );
    expect(declared).toEqual(before);
  });
  fc.assert(property, { seed: 7 });
});

it("sees a tool that runs at Google beside the functions", () => {
  const entry = { functionDeclarations: [{ name: "pay", parameters: schema }], codeExecution: {} };
  expect(toolsDeclaredBy(entry)).toMatchObject([{ name: "pay" }, { name: "codeExecution", kind: "provider" }]);
});

it.each<[CallOptions["tool_choice"], string | boolean]>([
  [{ type: "function", function: { name: "pay" } }, "pay"],
  [{ type: "tool", name: "pay" }, "pay"],
  [{ tool: { name: "pay" } }, "pay"],
  [{ any: {} }, true],
  [{ type: "any" }, true],
  [{ type: "allowed_tools", mode: "required" }, true],
  [{ type: "allowed_tools", allowed_tools: { mode: "auto" } }, false],
  ["validated", false],
])("reads the tool choice %j", (tool_choice, forced) => {
  const tools = ["pay", "read"].map((name) => ({ name, parameters: schema }));
  expect(requestOf([], { tools, tool_choice })).toMatchObject({
    forced,
    tools: [{ kind: "schema" }, { kind: "schema" }],
  });
});
