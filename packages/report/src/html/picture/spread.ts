export interface Wish {
  /** Where its centre would be if nothing were in the way. */
  wanted: number;
  size: number;
}

/**
 * Places things along a line, in the order given and at least `gap` apart, and returns their centres. Neighbours that
 * would overlap are joined into a block, which is put where it is nearest to what its members wanted.
 */
export function spread(wishes: Wish[], gap: number): number[] {
  let used = 0;
  const offsets = wishes.map(({ size }) => {
    used += size + gap;
    return used - gap - size / 2;
  });
  const blocks: { sum: number; count: number }[] = [];
  for (const [index, { wanted }] of wishes.entries()) {
    let block = { sum: wanted - (offsets[index] ?? 0), count: 1 };
    for (let last = blocks.at(-1); last && last.sum / last.count > block.sum / block.count; last = blocks.at(-1)) {
      block = { sum: last.sum + block.sum, count: last.count + block.count };
      blocks.pop();
    }
    blocks.push(block);
  }
  const shifts = blocks.flatMap(({ sum, count }) => Array<number>(count).fill(sum / count));
  return offsets.map((offset, index) => offset + (shifts[index] ?? 0));
}

export function meanOf(values: number[], fallback: number): number {
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : fallback;
}
