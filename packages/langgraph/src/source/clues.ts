// Finds what a function compares its values with, and which fields of them it reads. The host makes candidates from
// these for a line of config, and tries each by running the graph, so a wrong clue costs a run and no more.
import { types } from "node:util";
import type { Clue } from "@trust-boundary/contract";
import type { AnyNode, CallExpression } from "acorn";
import { fullAncestor } from "acorn-walk";
import { isFunctionNode, nameOf, parseFunction, sourceOf, stringOf } from "./syntax.ts";

export type FunctionClue = Omit<Clue, "nodes" | "tool">;
/** The value that a name outside the function has, as for `["Decision", "APPROVE"]`. */
export type Lookup = (path: string[]) => unknown;

type Place = Pick<Clue, "of" | "path">;
type Literal = string | number | boolean;

const KEEPS_VALUE = /^(trim(Start|End)?|to(Locale)?(Lower|Upper)Case|toString|normalize|slice|filter)$/;
const TAKES_ITEM = /^(map|flatMap|filter|find|findLast|some|every|forEach)$/;
const COMPARES = /^([=!]==?|[<>]=?)$/;
const MAX_ITEMS = 30;

function isLiteral(value: unknown): value is Literal {
  return typeof value === "string" ? value.length <= 200 : typeof value === "boolean" || Number.isFinite(value);
}

function inside(place: Place | undefined, name: string): Place | undefined {
  return place && { ...place, path: [...place.path, name] };
}

function namesAlong(node: AnyNode): string[] | undefined {
  if (node.type === "Identifier") return [node.name];
  const holder = node.type === "MemberExpression" && nameOf(node) ? namesAlong(node.object) : undefined;
  return holder && [...holder, nameOf(node)];
}

class Reader {
  readonly clues: FunctionClue[] = [];
  readonly #places = new Map<string, Place>();
  readonly #constants = new Map<string, AnyNode>();
  /** The callbacks whose parameter is known to be an item of a list. */
  readonly #bound = new Set<AnyNode>();
  readonly #lookup: Lookup;

  constructor(lookup: Lookup) {
    this.#lookup = lookup;
  }

  /** Notes the variables that a node declares. A later declaration of a name replaces an earlier one. */
  declare(node: AnyNode): void {
    if (isFunctionNode(node) && !this.#bound.has(node))
      for (const param of node.params) this.#bind(param, { path: [] });
    if (node.type === "AssignmentExpression") this.#bind(node.left, this.#placeOf(node.right));
    if (node.type === "VariableDeclarator" && node.init) {
      this.#bind(node.id, this.#placeOf(node.init));
      if (node.id.type === "Identifier" && node.init.type !== "Identifier")
        this.#constants.set(node.id.name, node.init);
    }
    if (node.type === "ForOfStatement" && node.left.type === "VariableDeclaration")
      this.#bind(node.left.declarations[0]?.id, inside(this.#placeOf(node.right), "0"));
    if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return;
    const [callback] = node.arguments;
    if (!TAKES_ITEM.test(nameOf(node.callee)) || !isFunctionNode(callback)) return;
    this.#bound.add(callback);
    this.#bind(callback.params[0], inside(this.#placeOf(node.callee.object), "0"));
  }

  read(node: AnyNode, parent: AnyNode | undefined): void {
    if (node.type === "BinaryExpression" && COMPARES.test(node.operator)) this.#compare(node.left, node.right);
    if (node.type === "SwitchStatement")
      for (const { test } of node.cases) if (test) this.#compare(node.discriminant, test);
    if (node.type === "CallExpression") this.#readCall(node);
    if (node.type === "IfStatement" || node.type === "ConditionalExpression" || node.type === "WhileStatement")
      this.#readCondition(node.test);
    if (node.type === "UnaryExpression" && node.operator === "!") this.#readCondition(node.argument);
    if (node.type !== "MemberExpression") return;
    if (node.computed) for (const key of this.#itemsOf(node.object)) this.#add(node.property, "equals", key);
    const isCallee = parent?.type === "CallExpression" && parent.callee === node;
    if (isCallee) this.#add(node.object, "read", nameOf(node) === "toFixed" ? 1 : undefined);
    else if (parent?.type !== "MemberExpression") this.#add(node, "read");
  }

  #add(node: AnyNode | undefined, test: Clue["test"], value?: Literal): void {
    const place = this.#placeOf(node) ?? (value === undefined ? undefined : { path: [] });
    const isEmpty = test === "read" && place?.path.length === 0;
    if (place && !isEmpty && place.path.at(-1) !== "length") this.clues.push({ ...place, test, value });
  }

  #bind(pattern: AnyNode | null | undefined, place: Place | undefined): void {
    if (!pattern || !place) return;
    if (pattern.type === "AssignmentPattern") this.#bind(pattern.left, place);
    if (pattern.type === "ArrayPattern") this.#bind(pattern.elements[0], inside(place, "0"));
    if (pattern.type === "ObjectPattern")
      for (const part of pattern.properties)
        if (part.type === "Property" && nameOf(part)) this.#bind(part.value, inside(place, nameOf(part)));
    if (pattern.type !== "Identifier") return;
    this.#places.set(pattern.name, place);
    if (place.path.length > 0) this.clues.push({ ...place, test: "read" });
  }

  #placeOf(node: AnyNode | undefined): Place | undefined {
    if (node?.type === "Identifier") return this.#places.get(node.name);
    if (node?.type === "ChainExpression") return this.#placeOf(node.expression);
    if (node?.type === "AwaitExpression") return this.#placeOf(node.argument);
    if (node?.type === "LogicalExpression" && node.operator !== "&&") return this.#placeOf(node.left);
    if (node?.type === "MemberExpression") return inside(this.#placeOf(node.object), nameOf(node) || "0");
    if (node?.type !== "CallExpression") return undefined;
    const name = nameOf(node.callee);
    const receiver = node.callee.type === "MemberExpression" ? node.callee.object : undefined;
    if (/^interrupt\$?\d*$/.test(name)) return { of: "resume", path: [] };
    if (receiver && KEEPS_VALUE.test(name)) return this.#placeOf(receiver);
    if (receiver && /^(at|find|findLast)$/.test(name)) return inside(this.#placeOf(receiver), "0");
    const given = /^(String|Boolean|Number|parse)$/.test(name) ? this.#placeOf(node.arguments[0]) : undefined;
    if (given && nameOf(receiver) !== "JSON") return given;
    return { of: "result", path: [] };
  }

  #valueOf(node: AnyNode | null | undefined): unknown {
    if (!node) return undefined;
    if (node.type === "Literal") return node.value;
    if (node.type === "ArrayExpression") return node.elements.map((item) => this.#valueOf(item));
    if (node.type === "NewExpression" && nameOf(node.callee) === "Set") return this.#valueOf(node.arguments[0]);
    if (node.type === "ObjectExpression") return Object.fromEntries(node.properties.map((part) => [nameOf(part), 0]));
    const local = node.type === "Identifier" ? this.#constants.get(node.name) : undefined;
    if (local) {
      // A declaration may name itself, so it is followed only once at a time.
      this.#constants.delete(nameOf(node));
      const value = this.#valueOf(local);
      this.#constants.set(nameOf(node), local);
      return value;
    }
    const names = namesAlong(node);
    return names && !this.#places.has(names[0] ?? "") ? this.#lookup(names) : stringOf(node);
  }

  /** The items of a list or a set, or the keys of a table. */
  #itemsOf(node: AnyNode | undefined): Literal[] {
    const value = this.#valueOf(node);
    if (typeof value !== "object" || value === null || value === process.env || types.isProxy(value)) return [];
    const isKeyed = types.isSet(value) || types.isMap(value);
    const items: unknown[] = Array.isArray(value) ? value : isKeyed ? [...value.keys()] : Object.keys(value);
    return items.slice(0, MAX_ITEMS).filter(isLiteral);
  }

  #compare(left: AnyNode, right: AnyNode): void {
    const isTypeTest = [left, right].some((side) => side.type === "UnaryExpression" || nameOf(side) === "undefined");
    const [first, second] = [this.#valueOf(left), this.#valueOf(right)];
    if (isTypeTest || first === null || second === null) return;
    if (isLiteral(second)) this.#add(left, "equals", second);
    else if (isLiteral(first)) this.#add(right, "equals", first);
    else for (const side of [left, right]) this.#add(side, "unknown");
  }

  #readCondition(node: AnyNode): void {
    if (node.type === "LogicalExpression") for (const side of [node.left, node.right]) this.#readCondition(side);
    else if (node.type !== "CallExpression") this.#add(node, "truthy");
  }

  #readCall({ callee, arguments: args }: CallExpression): void {
    const [given] = args;
    // Another function may compare the answer with anything.
    if (!/^(String|Boolean|Number|isArray|parse|stringify|log)$/.test(nameOf(callee)))
      for (const each of args.filter((arg) => this.#placeOf(arg)?.of === "resume")) this.#add(each, "unknown");
    if (callee.type !== "MemberExpression") return;
    const [name, receiver] = [nameOf(callee), callee.object];
    const [own, other] = [this.#valueOf(receiver), this.#valueOf(given)];
    if (/^(test|exec)$/.test(name) && types.isRegExp(own)) this.#add(given, "matches", own.source);
    if (/^match(All)?$/.test(name) && types.isRegExp(other)) this.#add(receiver, "matches", other.source);
    if (/^(includes|startsWith|endsWith|indexOf)$/.test(name) && typeof other === "string" && isLiteral(other))
      this.#add(receiver, "contains", other);
    if (/^(includes|has|get|indexOf)$/.test(name) && !types.isRegExp(own))
      for (const item of name === "get" && !types.isMap(own) ? [] : this.#itemsOf(receiver))
        this.#add(given, "equals", item);
  }
}

export function cluesIn(func: unknown, lookup: Lookup = () => undefined): FunctionClue[] {
  const root = parseFunction(sourceOf(func));
  if (!root) return [];
  const nodes: [node: AnyNode, parent: AnyNode | undefined][] = [];
  fullAncestor(root, (node, _state, ancestors) => nodes.push([node, ancestors.at(-2)]));
  const reader = new Reader(lookup);
  // In the order of the source, with the outer node first, a name is declared before it is used.
  for (const [node, parent] of nodes.sort(([a], [b]) => a.start - b.start || b.end - a.end)) {
    reader.declare(node);
    reader.read(node, parent);
  }
  return reader.clues;
}
