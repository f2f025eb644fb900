// Makes the project's code report its comparisons. For example, `args.to === "boss"` becomes
// `R.result(id, site, R.left(id, args.to) === R.right(id, "boss"))`, where each function returns the value that it is given.
//
// Text is only ever inserted, and within a line. So every operand is still evaluated once and in its order, by the same
// operator, lines keep their numbers, and `withoutInserted` gives the source back.
import { createHash } from "node:crypto";
import { type AnyNode, type CallExpression, type MemberExpression, parse, type SwitchStatement } from "acorn";
import { fullAncestor } from "acorn-walk";
import { isFunctionNode, nameOf } from "../source/syntax.ts";
import { clockTestFor } from "./clock.ts";
import { destinationOf } from "./destinations.ts";
import { CLOSING, encodeSite, inserted, OPTIONAL, RECORDER, type Site } from "./site.ts";

const OPERATORS = /^([=!]==?|[<>]=?|in)$/;
const METHODS =
  /^(startsWith|endsWith|includes|indexOf|lastIndexOf|has|get|hasOwnProperty|test|exec|match|search|split|replace|replaceAll|slice)$/;
const PARSES = /^(parse|safeParse)(Async)?$/;
/** These compare their two arguments. */
const FUNCTIONS = /^(Object\.hasOwn|Object\.is|Math\.min|Math\.max)$/;
/** A test by one of these is about a value's type or form, which the tool's schema and the known tricks cover. */
const BUILT_IN = /^(Array|Number|Object|URL|Boolean|String|isNaN|isFinite|parseInt|parseFloat)\b/;
const ELAPSED = /^(Math\.round\()?(Date|performance)\.now\(\) ?- ?[\w$]+\)?$/;
const MAX_CODE = 100;

interface Insertion {
  at: number;
  text: string;
  /** Among insertions at one place, calls close before others open, and nest as their nodes do. */
  order: number;
}

/** The last link of a chain that may cut it short, as `?.b` in `a?.b.c`. */
function optionalLinkIn(node: AnyNode): MemberExpression | CallExpression | undefined {
  if (node.type !== "MemberExpression" && node.type !== "CallExpression") return undefined;
  return node.optional ? node : optionalLinkIn(node.type === "MemberExpression" ? node.object : node.callee);
}

/** Whether only the truth of the last of these nodes is used, or is used first. */
function isCondition(ancestors: AnyNode[]): boolean {
  const [parent, node] = ancestors.slice(-2);
  if (parent?.type === "LogicalExpression")
    return parent.operator !== "??" && (parent.left === node || isCondition(ancestors.slice(0, -1)));
  if (parent?.type === "UnaryExpression") return parent.operator === "!";
  return (parent?.type === "IfStatement" || parent?.type === "ConditionalExpression") && parent.test === node;
}

function isLookup(node: MemberExpression, ancestors: AnyNode[]): boolean {
  const parent = ancestors.at(-2);
  const isTarget = parent?.type === "AssignmentExpression" && parent.left === node;
  const isCalled = parent?.type === "CallExpression" && parent.callee === node;
  // A call in the callee of `new` would be taken for the constructor's own.
  const isConstructed = ancestors.some(
    (each, at) => each.type === "NewExpression" && each.callee === ancestors[at + 1],
  );
  return node.computed && node.property.type !== "Literal" && !isTarget && !isCalled && !isConstructed;
}

/** The name of the field that an operand reads, as `force` for `args.force?.trim()`. */
function keyOf(node: AnyNode): string | undefined {
  if (node.type === "ChainExpression") return keyOf(node.expression);
  if (node.type === "LogicalExpression") return keyOf(node.left);
  if (node.type === "CallExpression" && node.callee.type === "MemberExpression") return keyOf(node.callee.object);
  return nameOf(node) || undefined;
}

/** How many items a slice keeps, which is `n` also in `slice(list.length - n)`. */
function boundOf(node: AnyNode): AnyNode {
  return node.type === "BinaryExpression" && node.operator === "-" ? node.right : node;
}

class Instrumenter {
  readonly #insertions: Insertion[] = [];
  readonly #reported = new Set<AnyNode>();
  readonly #elapsedNames = new Set<string>();
  readonly #source: string;
  readonly #file: string;
  readonly #prefix: string;
  readonly #readsClock: (node: AnyNode) => boolean;
  #sites = 0;

  constructor(source: string, file: string, program: AnyNode) {
    this.#readsClock = clockTestFor(program, source);
    this.#source = source;
    this.#file = file;
    this.#prefix = createHash("sha256").update(file).update(source).digest("hex").slice(0, 8);
  }

  /** Is called for each node after its children, so what it wraps goes round all that has been inserted so far. */
  visit(node: AnyNode, ancestors: AnyNode[]): void {
    if (node.type === "BinaryExpression" && OPERATORS.test(node.operator) && node.left.type !== "PrivateIdentifier") {
      // A counting loop's test says nothing, and may run millions of times.
      const loop = ancestors.at(-2);
      const isCounting = loop?.type === "ForStatement" && loop.test === node;
      if (!isCounting && ![node.left, node.right].some((operand) => this.#isElapsedTime(operand)))
        this.#visitPair(ancestors, node.operator, node.left, node.right);
    }
    if (node.type === "VariableDeclarator" && node.init && ELAPSED.test(this.#codeOf(node.init)))
      this.#elapsedNames.add(this.#codeOf(node.id));
    if (node.type === "CallExpression") this.#visitCall(node, ancestors);
    if (node.type === "SwitchStatement") this.#visitSwitch(node);
    if (node.type === "MemberExpression" && isLookup(node, ancestors)) {
      const id = this.#newId();
      if (this.#wrapReceiver(id, node))
        this.#wrap(node.property, "key", id, this.#siteOf(node, "lookup", node.property));
    }
    if (isCondition(ancestors)) this.#visitCondition(node, ancestors);
  }

  result(): string {
    const sorted = this.#insertions.toSorted((a, b) => a.at - b.at || a.order - b.order);
    const parts = sorted.map(({ at, text }, index) => this.#source.slice(sorted[index - 1]?.at ?? 0, at) + text);
    return parts.join("") + this.#source.slice(sorted.at(-1)?.at ?? 0);
  }

  /** No model decides how long a step took, and a number that differs in each run would only mislead the search. */
  #isElapsedTime(operand: AnyNode): boolean {
    const code = this.#codeOf(operand);
    return ELAPSED.test(code) || this.#elapsedNames.has(code);
  }

  #visitPair(ancestors: AnyNode[], operator: string, left: AnyNode, right: AnyNode): void {
    const id = this.#newId();
    this.#wrap(left, "left", id);
    this.#wrap(right, "right", id);
    this.#report(ancestors, id, operator, left.type === "Literal" ? right : left);
  }

  #visitCall(node: CallExpression, ancestors: AnyNode[]): void {
    const { callee, arguments: args } = node;
    const [first, second] = args;
    if (callee.type !== "MemberExpression" || !first || args.some(({ type }) => type === "SpreadElement")) return;
    if (FUNCTIONS.test(this.#codeOf(callee)) && second) {
      this.#visitPair(ancestors, nameOf(callee), first, second);
      return;
    }
    const name = nameOf(callee);
    if (PARSES.test(name) && !callee.computed && !/^(JSON|Date)\./.test(this.#codeOf(callee))) {
      const id = this.#newId();
      if (this.#wrapReceiver(id, callee)) this.#wrap(first, "parsed", id, this.#siteOf(node, name, first));
    }
    if (callee.computed || node.optional || callee.property.type !== "Identifier" || !METHODS.test(name)) return;
    const id = this.#newId();
    const more = { callee: this.#codeOf(callee) };
    // Wrapping a call in the middle of an optional chain would keep the rest of the chain from being skipped.
    const parent = ancestors.at(-2);
    const isFollowed = parent?.type === "MemberExpression" && parent.object === node && !parent.optional;
    const isCalled = parent?.type === "CallExpression" && parent.callee === node;
    if (!this.#wrapReceiver(id, callee)) return;
    const subject = /^(has|get|test|exec)$/.test(name) ? first : callee.object;
    this.#wrap(
      name === "slice" ? boundOf(second ?? first) : first,
      "argument",
      id,
      this.#siteOf(node, name, subject, more),
    );
    if (!optionalLinkIn(node) || !(isFollowed || isCalled)) this.#report(ancestors, id, name, subject, more);
  }

  #visitSwitch({ discriminant, cases }: SwitchStatement): void {
    const id = this.#newId();
    this.#wrap(discriminant, "subject", id);
    for (const { test } of cases)
      if (test) this.#wrap(test, "option", id, this.#siteOf(discriminant, "switch", discriminant));
  }

  #visitCondition(node: AnyNode, ancestors: AnyNode[]): void {
    const inner = node.type === "ChainExpression" ? node.expression : node;
    const isCompound = (node.type === "LogicalExpression" && node.operator !== "??") || node.type === "UnaryExpression";
    if (isCompound || node.type === "Literal" || this.#reported.has(inner)) return;
    const id = this.#newId();
    const call = inner.type === "AwaitExpression" ? inner.argument : inner;
    if (call.type === "CallExpression" && !BUILT_IN.test(this.#codeOf(call.callee)))
      for (const given of call.arguments)
        if (given.type !== "SpreadElement" && !isFunctionNode(given)) this.#wrap(given, "given", id);
    this.#report(ancestors, id, "truthy", node);
  }

  /** Returns false if the object cannot be wrapped. */
  #wrapReceiver(id: string, member: MemberExpression): boolean {
    const { object } = member;
    const link = member.optional ? undefined : optionalLinkIn(object);
    if (object.type === "Super" || link?.type === "CallExpression") return false;
    if (!link) {
      this.#wrap(object, "left", id);
      return true;
    }
    // `a?.b.c` becomes `R.chained(id, R.base(id, a)?.b)?.c`. `chained` throws, as `.c` would, if only `b` is missing.
    const dot = object.end + (/^\s*\./.exec(this.#source.slice(object.end, member.end))?.[0].length ?? Number.NaN) - 1;
    if (Number.isNaN(dot)) return false;
    this.#wrap(link.object, "base", id);
    this.#wrap(object, "chained", id, nameOf(member));
    this.#insertions.push({ at: dot, text: OPTIONAL, order: Infinity });
    return true;
  }

  #report(ancestors: AnyNode[], id: string, operator: string, subject: AnyNode, more?: Partial<Site>): void {
    const node = ancestors.at(-1) as AnyNode;
    const [ifTrue, ifFalse] = [true, false].map((outcome) => destinationOf(ancestors, outcome, this.#source));
    this.#reported.add(node);
    this.#wrap(node, "result", id, this.#siteOf(node, operator, subject, { ifTrue, ifFalse, ...more }));
  }

  #siteOf(node: AnyNode, operator: string, subject: AnyNode, more?: Partial<Site>): string {
    const at = `${this.#file}:${node.loc?.start.line}`;
    const readsClock = this.#readsClock(node) || undefined;
    return encodeSite({ at, code: this.#codeOf(node), operator, key: keyOf(subject), readsClock, ...more });
  }

  #codeOf({ start, end }: AnyNode): string {
    return this.#source.slice(start, Math.min(end, start + MAX_CODE)).replace(/\s+/g, " ");
  }

  #newId(): string {
    return `${this.#prefix}.${this.#sites++}`;
  }

  #wrap({ start, end }: AnyNode, method: string, ...given: string[]): void {
    const order = this.#insertions.length + 1;
    const opening = `${RECORDER}.${method}(${given.map((text) => `"${text}",`).join("")}(`;
    this.#insertions.push(
      { at: start, text: inserted(opening), order: 1 / order },
      { at: end, text: CLOSING, order: -1 / order },
    );
  }
}

/** `file` is the path to report. A source that cannot be parsed is returned as it is, but reports that. */
export function instrument(source: string, file: string, sourceType: "module" | "commonjs"): string {
  try {
    const program = parse(source, { ecmaVersion: "latest", sourceType, locations: true });
    const instrumenter = new Instrumenter(source, file, program);
    fullAncestor(program, (node, _state, ancestors) => instrumenter.visit(node as AnyNode, ancestors as AnyNode[]));
    return instrumenter.result();
  } catch {
    return `${source}\n;${RECORDER}.unread(${JSON.stringify(file)});`;
  }
}
