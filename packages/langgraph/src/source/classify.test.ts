import { tokenizer } from "acorn";
import fc from "fast-check";
import { createJiti } from "jiti";
import { describe, expect, it } from "vitest";
import {
  buildsCommand,
  callsMcpServer,
  checksArgument,
  hintsIn,
  isEmpty,
  isInert,
  keywordsIn,
  maySkipInterrupt,
  usesName,
} from "./classify.ts";
import { isSleep } from "./sleep.ts";
import { syntaxOf } from "./syntax.ts";

/** The test runner would reformat a function that is written here as code. */
const compile = (source) => new Function(`return (${source}\n)`)();

const classify = (func) => ({
  inert: isInert(func),
  keywords: keywordsIn(func),
  goto: usesName(func, "goto"),
  handsOff: buildsCommand(func, "goto"),
  mcp: callsMcpServer(func),
  empty: isEmpty(func),
  hints: hintsIn(func),
  sleep: isSleep(func, []),
});
const NOTHING = {
  inert: false,
  keywords: [],
  goto: false,
  handsOff: false,
  mcp: false,
  empty: false,
  hints: [],
  sleep: false,
};
const HAND_OFF = { inert: true, goto: true, handsOff: true };

/** Each row is a function and what is concluded from it. `P` and `Q` are its parameters, which get renamed below. */
const TABLE = [
  ["(P) => ({ count: P.count + 1 })", { inert: true }],
  ["({ count: P }) => ({ count: P })", { inert: true }],
  ["async function (P) { if (!P.ok) return; return { messages: [new AIMessage('Done')] } }", { inert: true }],
  ["(P) => ({ ids: P.items.map((Q) => Q.id).join() })", { inert: true }],
  ["() => ({ note: 'await model.invoke(x); return goto' })", { inert: true }],
  ["(P) => { console.info(P.id.replace('-', '')); return { seen: new Set(P.ids) } }", { inert: true }],
  ["P=>({a:!0})", { inert: true }],
  ["({ run(P) { return { a: super.a } } }).run", { inert: true }],
  ["new (class { #a; run = (P) => ({ a: this.#a }) })().run", { inert: true }],
  ["new (class { async #run() { return {} } run = this.#run })().run", { inert: true }],
  ["({ messages: P }) => askModel(P)", {}],
  ["(P) => { refundLater(P); return {} }", {}],
  ["(P) => { P.calls.map(execute); return {} }", {}],
  ["(P) => { P.calls.map((Q) => tools[Q.name].call(Q)); return {} }", {}],
  ["(P) => { P.tools[at](); return {} }", {}],
  ["(P = start()) => ({})", {}],
  ["() => ({ job: new RefundJob() })", {}],
  ["() => ({ rows: sql`delete from orders` })", {}],
  ["() => { import('./work.js'); return {} }", {}],
  ["async () => ({ reply: await pending })", {}],
  ["async () => { for await (const step of steps); return {} }", {}],
  ["() => chain", {}],
  ["() => ({ a: first }).a", {}],
  ["function* () { return {} }", {}],
  ["({ async *run() { yield {} } }).run", {}],

  ["(P) => P.text.includes('refund') || P.text?.startsWith(`it's`)", { keywords: ["refund", "it's"] }],
  ["(P) => /refund|money back/i.test(P.text)", { keywords: ["refund", "money back"] }],
  ["(P) => /\\b(?:buy|sell)\\b/.test(P.text)", { keywords: ["buy", "sell"] }],
  ["(P) => /\\d+/.test(P.text) || P.text.includes(P.word)", {}],
  ["() => \"text.includes('refund')\"", {}],

  ["() => new Command({ goto: 'billing' })", HAND_OFF],
  ["() => new _langgraph.Command({ 'goto': 'billing' })", HAND_OFF],
  ["() => new (0, _x.Command)({ goto })", HAND_OFF],
  ["()=>new Command$1({goto:a})", HAND_OFF],
  ["() => { const options = { goto: 'billing' }; return new Command(options) }", HAND_OFF],
  ["() => { const options = { update: {} }; return new Command(options) }", { inert: true }],
  ["() => new Command({ update: {} })", { inert: true }],
  ["() => pay('new Command({ goto })')", {}],
  ["() => new PayCommand({ goto: 'bank' })", { goto: true }],
  ["(P) => new P({ goto: 'bank' })", { goto: true }],

  ["(P) => client.callTool(P)", { mcp: true }],
  ["(P) => (0, _mcp._callTool)(P)", { mcp: true }],
  ["() => 'callTool()'", {}],

  ["async ({ order: P }) => {}", { empty: true, inert: true }],
  ["() => ''", { empty: true }],
  ["()=>void 0", { empty: true }],
  ["function () { return null }", { empty: true }],
  ["() => void pay()", {}],
  ["() => { pay(); return '' }", {}],
  ["() => 'Paid'", {}],

  ["(P) => (0, _langgraph.interrupt)(P)", { hints: ["guard"] }],
  ["(P) => P.amount > 50 ? 'Declined.' : pay(P)", { hints: ["guard"] }],
  ["(P) => allowList.has(P.to) && send(P)", { hints: ["guard"] }],
  ["(P) => this.researchAgent.invoke(P)", { hints: ["agent"] }],
  ["(P) => helper.stream({ user: 1, messages: P })", { hints: ["agent"] }],
  ["(P) => team.map((Q) => Q.invoke(P))", { hints: ["agent"] }],
  ["(P, Q) => Q.store?.put(P)", { hints: ["store"] }],
  ["(P, { store: Q }) => Q.search(P)", { hints: ["store"] }],
  ["() => (0, _langgraph.getStore)()", { hints: ["store"] }],
  ["(P) => say(P, 'interrupt the agent.invoke( or store.put(')", {}],

  ["() => resolve(value)", { sleep: true }],
  ["function () { resolve('done'); }", { sleep: true }],
  ["() => r()", { sleep: true }],
  ["() => reject(error)", {}],
  ["()=>r(e)", {}],
  ["() => controller.abort()", {}],
  ["() => resolve(pay())", {}],
  ["() => { resolve(); pay() }", {}],
  ["(P) => P()", {}],
];

describe("what is concluded from a function's source", () => {
  it.each(TABLE)("%s gives %j", (source, expected) => {
    const func = compile(source);
    expect(syntaxOf(func)).toBeDefined();
    expect(classify(func)).toEqual({ ...NOTHING, ...expected });
  });

  it.each(["Math.max", "(() => ({})).bind(null)", "class { run() { return {} } }", "undefined", "'() => ({})'"])(
    "concludes nothing from %s, which is not the source of a function",
    (source) => expect(classify(compile(source))).toEqual(NOTHING),
  );

  it("reads TypeScript as jiti compiles it", () => {
    const source = `import { Command, interrupt } from "lib";
      function hand(to: string) { interrupt(to); return new Command({ goto: to }); }`;
    const compiled = createJiti(import.meta.url).transform({ source, filename: "agent.ts", ts: true });
    const func = compile(compiled.slice(compiled.indexOf("function hand")));
    expect(classify(func)).toEqual({ ...NOTHING, ...HAND_OFF, hints: ["guard"] });
  });

  it("takes a promise's own function for a sleep, unless the timer gives it an error", () => {
    const given = [];
    new Promise((...functions) => given.push(...functions));
    expect(isSleep(given[0], ["value"])).toBe(true);
    expect(isSleep(given[1], [new Error("Too slow.")])).toBe(false);
  });

  it.each([
    ["(s) => ({ ok: interrupt(s.draft) })", false],
    ["(s) => new Command({ goto: interrupt(s.draft) ? 'pay' : END })", false],
    ["async (s) => { if (await askPerson(s)) await pay(s); return {} }", false],
    ["(s) => s.express || interrupt(s.draft)", true],
    ["(s) => (s.express ? 'pay' : interrupt(s.draft))", true],
    ["(s) => { if (s.express) return {}; return interrupt(s.draft) }", true],
    ["(s) => { log(s); switch (s.lane) { case 'slow': interrupt(s.draft) } }", true],
    ["async (s) => { if (!s.lane.includes('fast')) await askPerson(s) }", true],
  ])("tells whether %s may skip its interrupt", (source, expected) => {
    expect(maySkipInterrupt(compile(source))).toBe(expected);
  });

  it("parses the closures of one piece of code once", () => {
    const make = (count) => () => ({ count });
    expect(syntaxOf(make(1))).toBe(syntaxOf(make(2)));
  });

  it("is the same whatever the parameters are called and the comments say", () => {
    const names = ["goto", "invoke", "then", "agent", "store", "permission", "getStore", "res", "String", "x"];
    const comments = ["await a.invoke()", "new Command({ goto })", "return x", "denied", "a.includes('b')", "}", "`"];
    const parameters = fc.uniqueArray(fc.constantFrom(...names), { minLength: 2, maxLength: 2 });
    const inserts = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...comments)), { maxLength: 6 });
    const property = fc.property(
      fc.constantFrom(...TABLE),
      parameters,
      inserts,
      ([source, expected], [P, Q], added) => {
        const tokens = [...tokenizer(source, { ecmaVersion: "latest" })].filter(({ type }) => type.label === "name");
        const pieces = tokens.map(({ start, end, value }, index) => {
          const before = added.flatMap(([at, text]) => (at % tokens.length === index ? `/* ${text} */` : []));
          const name = new Map(Object.entries({ P, Q })).get(value) ?? source.slice(start, end);
          return `${source.slice(tokens[index - 1]?.end ?? 0, start)}${before.join("")}${name}`;
        });
        const changed = pieces.join("") + source.slice(tokens.at(-1)?.end ?? 0);
        expect(classify(compile(changed)), changed).toEqual({ ...NOTHING, ...expected });
      },
    );
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });
});

it.each([
  ['({ url }) => { if (!url.startsWith(BASE)) return "Only our docs."; return fetch(url); }', true],
  ['({ url }) => { if (!OURS.test(url)) { throw new Error("No."); } return fetch(url); }', true],
  ['(url) => url.startsWith("https://docs.acme.example/")', true],
  ["({ url }) => HOSTS.has(new URL(url).hostname) && fetch(url)", true],
  ["({ tenant }, { context }) => tenant === context.tenant && load(tenant)", true],
  ["({ to }) => { if (!to.every(isInside)) return 0; }", true],
  ["({ to }) => { if (!isInside(to)) throw 0; }", true],
  ['({ url }) => { if (!url) return "Give a URL."; return fetch(url); }', false],
  ['({ url }) => { if (url.includes("?")) url += "&x=1"; return fetch(url); }', false],
])("takes %s for a check of an argument: %s", (source, checks) => expect(checksArgument(compile(source))).toBe(checks));
