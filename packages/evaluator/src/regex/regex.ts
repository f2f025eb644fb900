// RegExp can take years over a short text, and cannot be interrupted. This engine gives the same answers in counted
// steps: it simulates an automaton where the pattern has one, and backtracks otherwise.
import { type Automaton, automatonOf } from "./automaton.ts";
import { backtrackingFinds } from "./backtrack.ts";
import { parse } from "./parse.ts";
import { automatonFinds } from "./simulate.ts";
import type { Tree } from "./tree.ts";

/** Returns undefined if the steps ran out. The caller must then take the answer that counts against the agent. */
export type TextTest = (text: string) => boolean | undefined;

const FREE_STEPS = 10_000_000;
const STEPS_PER_CHARACTER = 64;
const MAX_CACHED = 256;

interface Compiled {
  unicode: boolean;
  tree: Tree;
  automaton: Automaton | undefined;
}

const cache = new Map<string, Compiled>();

/** Without the Unicode flag `\p{L}` silently means something else; with it, a needless escape is an error. */
function takesUnicodeFlag(source: string): boolean {
  try {
    return new RegExp(source, "u").unicode;
  } catch {
    return new RegExp(source).unicode;
  }
}

function compile(source: string): Compiled {
  const unicode = takesUnicodeFlag(source);
  const tree = parse(source, unicode);
  const compiled = { unicode, tree, automaton: automatonOf(tree) };
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(source, compiled);
  return compiled;
}

/**
 * Compiles a pattern, and throws a SyntaxError if it is invalid. All texts that are given to one test share its steps,
 * so cutting a text into many earns no more of them.
 */
export function regexTest(source: string): TextTest {
  const { unicode, tree, automaton } = cache.get(source) ?? compile(source);
  let left = FREE_STEPS;
  return (text) => {
    const subject = { text, unicode, steps: left + STEPS_PER_CHARACTER * (text.length + 1) };
    const found = automaton ? automatonFinds(automaton, subject) : backtrackingFinds(tree, subject);
    left = Math.max(0, subject.steps);
    return left > 0 ? found : undefined;
  };
}
