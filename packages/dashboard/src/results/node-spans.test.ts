import { expect, it } from "vitest";
import { withNodeSpans } from "./node-spans.ts";

const inNode = (node) => ({ "trust_boundary.node": node });

it("ends a node when the next starts or the turn ends, but not before its own calls do", () => {
  const events = [
    ["a", 1],
    ["b", 2],
    ["b/inner", 3],
    ["a", 7],
  ].map(([node, time]) => ({ time, attributes: inNode(node) }));
  const children = [
    { name: "slow", start: 4, end: 6, attributes: inNode("a") },
    { name: "chat", start: 8, end: 8, attributes: inNode("a") },
    { name: "answer", start: 9, end: 9, attributes: {} },
  ];
  const spans = withNodeSpans({ id: "run", name: "run", parent: "root", start: 0, end: 20, events }, children);
  expect(spans.map(({ name, start, end, parent }) => `${name} ${start}-${end} in ${parent}`)).toEqual([
    "run 0-20 in root",
    "node a 1-6 in run",
    "node b 2-7 in run",
    "node b/inner 3-7 in run",
    "node a 7-9 in run",
    "answer 9-9 in run",
    "slow 4-6 in run-0",
    "chat 8-8 in run-3",
  ]);
});
