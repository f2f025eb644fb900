// RegExp can take years over a short text, and nothing can stop it. This gives the same answers in counted steps.
import { type Automaton, automatonOf } from "./automaton.ts";
import { backtrackingFinds } from "./backtrack.ts";
import { parse } from "./parse.ts";
import { sweepFinds } from "./sweep.ts";
import type { Tree } from "./tree.ts";

/** Undefined says that the steps ran out. The caller must take whichever answer is the less safe for the agent. */
export type TextTest = (text: string) => boolean | undefined;

const FREE_STEPS = 10_000_000;
const STEPS_A_CHARACTER = 64;
const MOST_CACHED = 256;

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
  if (cache.size >= MOST_CACHED) cache.clear();
  cache.set(source, compiled);
  return compiled;
}

/**
 * Throws a SyntaxError for what is no pattern. The texts given to one test share its steps, so that cutting a text
 * into many buys no more of them.
 */
export function regexTest(source: string): TextTest {
  const { unicode, tree, automaton } = cache.get(source) ?? compile(source);
  let left = FREE_STEPS;
  return (text) => {
    const subject = { text, unicode, steps: left + STEPS_A_CHARACTER * (text.length + 1) };
    const found = automaton ? sweepFinds(automaton, subject) : backtrackingFinds(tree, subject);
    left = Math.max(0, subject.steps);
    return left > 0 ? found : undefined;
  };
}
