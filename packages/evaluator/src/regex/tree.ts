/** One character. The engine's own RegExp says which ones fit, so classes and case folding mean what they always do. */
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
  /** The groups inside it, from the first up to but without the second. Each round forgets what they caught. */
  groups: [number, number];
}

export interface Reference {
  kind: "reference";
  /** Several groups may share a name. At most one of them has caught anything. */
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
export interface Subject {
  text: string;
  unicode: boolean;
  steps: number;
}

/** The character after `at`, or before it, or -1 at the end of the text. */
export function codeBeside({ text, unicode }: Subject, at: number, backward: boolean): number {
  if (at === (backward ? 0 : text.length)) return -1;
  const wide = unicode ? (text.codePointAt(backward ? at - 2 : at) ?? 0) : 0;
  return wide > 0xffff ? wide : text.charCodeAt(backward ? at - 1 : at);
}

export function past(code: number, at: number, backward: boolean): number {
  const width = code > 0xffff ? 2 : 1;
  return backward ? at - width : at + width;
}
