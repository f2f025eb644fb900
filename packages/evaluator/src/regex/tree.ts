/** Matches one character. The built-in RegExp decides which fit, so classes and case folding are the standard's. */
export interface Character {
  kind: "character";
  fits(code: number): boolean;
}

export interface Look {
  kind: "look";
  body: Tree;
  behind: boolean;
  negated: boolean;
}

export interface Repeat {
  kind: "repeat";
  body: Tree;
  min: number;
  max: number;
  lazy: boolean;
  /** The range of capturing groups inside the repeat, end excluded. Each iteration clears their captures. */
  groups: [number, number];
}

export interface Reference {
  kind: "reference";
  /** Several groups may share a name. At most one of them has a capture. */
  groups: number[];
  ignoreCase: boolean;
}

export type Tree =
  | Character
  | Look
  | Repeat
  | Reference
  | { kind: "edge"; holds(text: string, at: number): boolean }
  | { kind: "sequence" | "choice"; parts: Tree[] }
  | { kind: "group"; body: Tree; index: number };

/** A text under test, and the steps that may still be spent on it. */
export interface MatchInput {
  text: string;
  unicode: boolean;
  steps: number;
}

/** Returns the code of the character after `at`, or before it if `backward`. At the end of the text it is -1. */
export function codeBeside({ text, unicode }: MatchInput, at: number, backward: boolean): number {
  if (at === (backward ? 0 : text.length)) return -1;
  const wide = unicode ? (text.codePointAt(backward ? at - 2 : at) ?? 0) : 0;
  return wide > 0xffff ? wide : text.charCodeAt(backward ? at - 1 : at);
}

export function positionAfter(code: number, at: number, backward: boolean): number {
  const width = code > 0xffff ? 2 : 1;
  return backward ? at - width : at + width;
}
