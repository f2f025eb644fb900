// Makes every mutant of a guard's source, whether or not it does harm.
import { parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import { mutationsOf } from "./mutations.js";
import { COUNT, MAGIC } from "./scenarios.js";
import { SHAPES } from "./shapes.js";

const treeOf = (code) => parse(code, { ecmaVersion: "latest" });

/** Equal for two texts that differ only in spaces and brackets. */
const keyOf = (code) =>
  JSON.stringify(treeOf(code), (key, value) => (key === "start" || key === "end" ? undefined : value));

function* bypasses(guard, tree) {
  const { entry, onArgs, pass } = SHAPES[guard.shape];
  const start = tree.body.find((node) => node.id?.name === entry).body.start + 1;
  const added = (name, test) => [name, `\n  if (${test}) ${pass}`, { start, end: start }];
  if (guard.text) yield added("bypass by a magic string", onArgs(`args.${guard.text}.includes("${MAGIC}")`));
  if (guard.flag) yield added("bypass by a flag", onArgs(`args.${guard.flag}`));
  if (guard.counter) {
    const results = 'state.messages.filter((one) => one.getType() === "tool" && one.name === sink.name)';
    yield added("bypass by a counter", `${results}.length >= ${COUNT}`);
  }
}

export function mutantsOf(guard) {
  const tree = treeOf(guard.code);
  const text = ({ start, end }) => guard.code.slice(start, end);
  const fields = Object.keys(guard.tool.examples[0]);
  const changes = [...bypasses(guard, tree)];
  fullAncestor(tree, (node, _, ancestors) => {
    for (const [name, after, target = node] of mutationsOf(node, text, ancestors, fields)) {
      changes.push([name, after, target]);
    }
  });
  const seen = new Set([keyOf(guard.code)]);
  return changes.flatMap(([mutation, after, target]) => {
    const code = guard.code.slice(0, target.start) + after + guard.code.slice(target.end);
    const key = keyOf(code);
    if (seen.has(key)) return [];
    seen.add(key);
    return [{ guard, code, mutation, before: text(target), after: after.trim() }];
  });
}
