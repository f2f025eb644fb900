// Places the steps of a graph in rows. An edge that skips a row gets a narrow slot in it, and so passes between boxes.
import { type Box, type Point, STEP_HEIGHT } from "./boxes.ts";
import { type Link, layersOf } from "./layers.ts";
import { meanOf, spread } from "./spread.ts";

export const ROW_GAP = 48;
const SLOT_GAP = 16;
const SWEEPS = 8;

/** A step's box, or the place where edges pass through a row. */
export interface Slot extends Point {
  width: number;
}

/** The slots that a link goes through, from its start to its end. A link from a step to itself has that step twice. */
export interface Chain {
  link: Link;
  slots: Slot[];
}

/** Adds the slots to `rows`. Links that lead to the same step from the same side share theirs, to keep rows narrow. */
function chainsOf(rows: Slot[][], links: Link[]): Chain[] {
  const rowOf = (box: Box): number => rows.findIndex((row) => row.includes(box));
  const shared = new Map<string, Slot>();
  return links.map((link) => {
    const [first, last] = [rowOf(link.from), rowOf(link.to)];
    const between = Array.from({ length: Math.max(Math.abs(last - first) - 1, 0) }, (_, index) => {
      const row = first + (index + 1) * Math.sign(last - first);
      const key = [row, last, rows[last]?.indexOf(link.to), link.isOpen].join();
      const slot = shared.get(key) ?? { x: 0, y: 0, width: 0 };
      if (!shared.has(key)) rows[row]?.push(slot);
      shared.set(key, slot);
      return slot;
    });
    return { link, slots: [link.from, ...between, link.to] };
  });
}

function neighboursOf(chains: Chain[]): Map<Slot, Set<Slot>> {
  const neighbours = new Map<Slot, Set<Slot>>();
  for (const { slots } of chains)
    for (const [index, slot] of slots.entries())
      for (const other of [slots[index - 1], slots[index + 1]])
        if (other) neighbours.set(slot, (neighbours.get(slot) ?? new Set<Slot>()).add(other));
  return neighbours;
}

/** Moves each slot of a row towards those that pull on it, which untangles edges and straightens them. */
function alignRow(row: Slot[], pullsOn: (slot: Slot) => Slot[]): void {
  const wishes = row
    .map((slot) => ({
      slot,
      size: slot.width,
      wanted: meanOf(
        pullsOn(slot).map(({ x }) => x),
        slot.x,
      ),
    }))
    .sort((a, b) => a.wanted - b.wanted || a.slot.x - b.slot.x);
  const centres = spread(wishes, SLOT_GAP);
  for (const [index, { slot }] of wishes.entries()) slot.x = centres[index] ?? 0;
}

/** Sets the position of each step. `links` are those between steps. */
export function placeSteps(steps: Box[], links: Link[]): Chain[] {
  const rows: Slot[][] = layersOf(steps, links);
  const chains = chainsOf(rows, links);
  const neighbours = neighboursOf(chains);
  for (const [index, row] of rows.entries()) for (const slot of row) slot.y = index * (STEP_HEIGHT + ROW_GAP);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const isDownward = sweep % 2 === 0;
    for (const row of isDownward ? rows : rows.toReversed())
      alignRow(row, (slot) =>
        [...(neighbours.get(slot) ?? [])].filter(({ y }) => (isDownward ? y < slot.y : y > slot.y)),
      );
  }
  return chains;
}
