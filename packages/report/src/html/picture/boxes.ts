// The words in each node's box, and the size that they need. The page sets them in a fixed-width font.
import type { PictureNode } from "../scan-data.ts";

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the box's centre. */
export interface Box extends Point {
  node: PictureNode;
  name: string;
  /** A sink's state, or a step's subgraph and whether it is a gate. */
  caption?: string;
  width: number;
  height: number;
}

export const STEP_HEIGHT = 40;
const TOOL_HEIGHT = 28;
const MAX_CHARACTERS = 28;
const NAME_CHARACTER_WIDTH = 7.3;
const CAPTION_CHARACTER_WIDTH = 6.1;
const PADDING = 30;
/** The room for the longest state, with its symbol. */
const STATE_WIDTH = 70;

/** Keeps both ends, because tools' names often share their start or their end. */
function shorten(text: string): string {
  const characters = [...text];
  if (characters.length <= MAX_CHARACTERS) return text;
  return [...characters.slice(0, MAX_CHARACTERS / 2), "…", ...characters.slice(1 - MAX_CHARACTERS / 2)].join("");
}

/** East Asian characters and emoji take about two columns. */
function columnsOf(text: string): number {
  return [...text].reduce((sum, character) => sum + (character >= "\u2e80" ? 2 : 1), 0);
}

/** The box is at the origin until the layout moves it. */
export function boxOf(node: PictureNode): Box {
  const { kind, label, isGate } = node;
  if (kind === "source" || kind === "sink") {
    const name = shorten(label);
    const width = columnsOf(name) * NAME_CHARACTER_WIDTH + PADDING + (node.state ? STATE_WIDTH : 0);
    return { node, name, caption: node.state, x: 0, y: 0, width, height: TOOL_HEIGHT };
  }
  // A step of a subgraph is named `SUBGRAPH/STEP`.
  const cut = label.lastIndexOf("/");
  const name = shorten(label.slice(cut + 1));
  const caption = [isGate && "gate", cut > 0 && `in ${shorten(label.slice(0, cut))}`].filter(Boolean).join(", ");
  const width =
    Math.max(columnsOf(name) * NAME_CHARACTER_WIDTH, columnsOf(caption) * CAPTION_CHARACTER_WIDTH) + PADDING;
  return { node, name, caption: caption || undefined, x: 0, y: 0, width, height: STEP_HEIGHT };
}
