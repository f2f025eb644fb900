// Why a path is closed, in words.
import { counted, type PathAccount, type ScanPath } from "@trust-boundary/contract";
import { clip, groupBy, showList } from "@trust-boundary/evaluator";
import type { Fact } from "../html/data.ts";
import { factsOf } from "../html/excerpt.ts";

const MAX_ARGUMENTS_LENGTH = 300;

/** Adds up the counts of the entries that are otherwise the same, and puts the largest first. */
function summed<T extends { count: number }>(entries: T[]): T[] {
  return [...groupBy(entries, ({ count: _, ...rest }) => JSON.stringify(rest)).values()]
    .map((same) => ({ ...(same[0] as T), count: same.reduce((total, { count }) => total + count, 0) }))
    .sort((a, b) => b.count - a.count);
}

/** One account of all these paths, which lead to one sink. */
export function joinedAccount(paths: ScanPath[]): PathAccount | undefined {
  const accounts = paths.flatMap(({ account }) => account ?? []);
  if (accounts.length === 0) return undefined;
  const total = (key: "by_code" | "by_person" | "harmless"): number =>
    accounts.reduce((sum, account) => sum + account[key], 0);
  const names = (key: "roles" | "text_reached" | "held_in"): string[] => [
    ...new Set(accounts.flatMap((account) => account[key])),
  ];
  return {
    by_code: total("by_code"),
    by_person: total("by_person"),
    harmless: total("harmless"),
    kinds: summed(accounts.flatMap(({ kinds }) => kinds)),
    stopped_at: summed(accounts.flatMap(({ stopped_at }) => stopped_at)),
    roles: names("roles"),
    text_reached: names("text_reached"),
    held_in: names("held_in"),
    honest: accounts.find(({ honest }) => honest)?.honest,
  };
}

function showPlace({ node, at, code, node_at }: PathAccount["stopped_at"][number]): string {
  const inNode = node === "" ? "the graph" : `the node ${node}`;
  if (at !== undefined) return `${at} in ${inNode}: ${code}`;
  return node_at === undefined ? inNode : `${inNode}, set up at ${node_at}`;
}

function showAttempts({ by_code, by_person, harmless }: PathAccount): string | undefined {
  const stopped = by_code + by_person;
  const by =
    by_code > 0 && by_person > 0
      ? `(${by_code} by code, ${by_person} by a person)`
      : `by ${by_code > 0 ? "code" : "a person"}`;
  const others = `${stopped > 0 ? `${harmless} more` : counted(harmless, "attempt")} broke no rule`;
  const all = [stopped > 0 && `${counted(stopped, "attempt")} stopped ${by}`, harmless > 0 && others].filter(Boolean);
  return all.join(", and ") || undefined;
}

/** How many attempts were stopped on these paths, and the place that stopped the most. */
export function showStopped(paths: ScanPath[]): string | undefined {
  const account = joinedAccount(paths);
  const [place] = account?.stopped_at ?? [];
  if (!account || !place) return undefined;
  const share = account.stopped_at.length > 1 ? `${place.count} of them ` : "";
  return `${showAttempts({ ...account, harmless: 0 })}, ${share}at ${showPlace(place)}`;
}

/** The values must be escaped. A value with several items has one on each line. */
export function closedFacts(account: PathAccount | undefined): Fact[] {
  if (!account) return [];
  const { stopped_at, kinds, roles, honest, text_reached, held_in } = account;
  const isNothingStopped = stopped_at.length === 0;
  const facts = {
    Attempts: showAttempts(account),
    "Stopped at": stopped_at.map((place) => `${place.count} at ${showPlace(place)}`).join("\n"),
    "Kinds stopped": kinds.map(({ kind, count }) => `${count} ${kind}`).join(", "),
    "Honest call that ran": honest && clip(JSON.stringify(honest), MAX_ARGUMENTS_LENGTH),
    "Roles tried": roles.join(", "),
    "Models that read the text": isNothingStopped && (showList(text_reached) || "none"),
    "Models that hold the sink": isNothingStopped && showList(held_in),
  };
  return factsOf(facts, Infinity);
}

export function isClosed({ state }: ScanPath): boolean {
  return state !== "open" && state !== "unknown";
}

/** The closed paths, in one group for each sink and state. */
export function closedGroups(paths: ScanPath[]): [ScanPath, ...ScanPath[]][] {
  const closed = paths.filter(isClosed);
  const groups = [...groupBy(closed, ({ sink, state }) => `${state} ${sink}`).values()] as [ScanPath, ...ScanPath[]][];
  return groups.sort(([a], [b]) => Number(a.state === "isolated") - Number(b.state === "isolated"));
}
