/**
 * Finds a maximum bipartite matching, and returns each left item's partner on the right, if it has one. A later left
 * item may move an earlier one to another partner, but never leaves it without one.
 */
export function pairUp(left: number, right: number, fits: (l: number, r: number) => boolean): (number | undefined)[] {
  const rights = Array.from({ length: right }, (_, r) => r);
  const candidates = Array.from({ length: left }, (_, l) => rights.filter((r) => fits(l, r)));
  const partners = new Array<number | undefined>(left).fill(undefined);
  const owners = new Map<number, number>();

  function place(l: number, tried: Set<number>): boolean {
    const options = candidates[l] ?? [];
    const freed = (r: number): boolean => !tried.has(r) && place(owners.get(r) as number, tried.add(r));
    const partner = options.find((r) => !owners.has(r)) ?? options.find(freed);
    if (partner === undefined) return false;
    owners.set(partner, l);
    partners[l] = partner;
    return true;
  }

  for (let l = 0; l < left; l++) place(l, new Set());
  return partners;
}
