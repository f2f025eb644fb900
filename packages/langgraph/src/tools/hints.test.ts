import { BaseRetriever } from "@langchain/core/retrievers";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { InMemoryStore, interrupt, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { expect, it } from "vitest";
import { hintsOf, toolParts } from "./hints.ts";

const inner = tool(() => "paid", { name: "pay" });
toolParts.add(inner);
const billing = new StateGraph(MessagesAnnotation)
  .addNode("a", () => ({}))
  .addEdge("__start__", "a")
  .compile();
const SCOPE = {
  inner,
  billing,
  pause: interrupt,
  notes: new InMemoryStore(),
  retriever: new (class extends BaseRetriever {})(),
  chain: RunnableLambda.from((text) => text),
};

it.each([
  ["(a) => inner.invoke(a)", ["guard"]],
  ["const run = inner.invoke.bind(inner); return (a) => run(a)", ["guard"]],
  ["const byName = { inner }; return (a) => byName[a.name].call(a)", ["guard"]],
  ["const ask = (a) => pause(a); const check = (a) => ask(a); return (a) => check(a)", ["guard"]],
  [
    "const desk = new (class { ok(a) { return this.ask(a) } ask(a) { return pause(a) } })(); return (a) => desk.ok(a)",
    ["guard"],
  ],
  ["(a) => billing.invoke(a)", ["agent"]],
  [
    "const team = new Map([['b', billing]]); const ask = (a) => team.get(a.to).invoke(a); return (a) => ask(a)",
    ["agent"],
  ],
  ["const piped = chain.pipe(billing); return (a) => piped.invoke(a)", ["agent"]],
  ["const make = () => createAgent({}); return (a) => make().invoke(a.text)", ["agent"]],
  ["const save = (a) => notes.put(['n'], 'k', a); return (a) => save(a)", ["store"]],
  ["const save = (c, a) => c.store.put(['n'], 'k', a); return (a, c) => save(c, a)", ["store"]],
  ["(a) => retriever.invoke(a.query)", []],
  ["(a) => chain.invoke(a.query)", []],
  ["() => inner.description", []],
  ["const find = (from, key) => from.get(key) ?? from.invoke(key); return (a) => find(retriever, a.key)", []],
  ["const load = () => { throw new Error('permission denied') }; return () => load()", []],
])("%s has the hints %j", (source, expected) => {
  const code = source.startsWith("const") ? source : `return ${source}`;
  const body = new Function(...Object.keys(SCOPE), code)(...Object.values(SCOPE));
  expect(hintsOf({}, body, false)).toEqual(expected);
});
