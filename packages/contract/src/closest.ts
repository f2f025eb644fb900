/** Computes the edit distance, in which swapping two neighbouring characters is one edit. */
function editDistance(a: string, b: string): number {
  const width = b.length + 1;
  const table: number[] = [];
  const at = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = 0; i <= a.length; i++) {
    for (let j = 0; j <= b.length; j++) {
      let best = i + j;
      if (i > 0 && j > 0) {
        best = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1));
      }
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) best = Math.min(best, at(i - 2, j - 2) + 1);
      table.push(best);
    }
  }
  return at(a.length, b.length);
}

function normalize(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}

/** Finds the candidate that `word` most likely misspells, if any is near enough. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = normalize(word);
  let limit = Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  let best: string | undefined;
  for (const candidate of candidates) {
    const known = normalize(candidate);
    if (Math.abs(known.length - typed.length) > limit) continue;
    const edits = editDistance(typed, known);
    if (edits > limit) continue;
    best = candidate;
    limit = edits - 1;
  }
  return best;
}

/** Makes the last sentence of a message about an unknown word: a guess, or else the choices. */
export function suggest(word: string, candidates: readonly string[]): string {
  const guess = closest(word, candidates);
  return guess === undefined ? `Use one of: ${candidates.join(", ")}.` : `Did you mean "${guess}"?`;
}
