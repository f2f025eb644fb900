// A config may repeat some of its top-level keys, so that a line which a scan offers can be added at the end as it is.
// The commands and the guard share this one reading, since a policy must mean the same to both.
import type { Json, JsonObject, Path } from "@trust-boundary/contract";
import { isObject, own } from "./json.ts";

/** The parts of a parsed YAML document that are used here. */
interface ParsedYaml {
  contents: unknown;
  errors: { code: string; pos: [number, number] }[];
}

interface Key {
  value?: unknown;
  range?: number[];
}

const LISTS = ["tools", "roles"];
const MAPS = ["replies", "context", "env"];
const REPEATABLE = [...LISTS, ...MAPS, "input", "approvals", "answer", "output"];
const REPEAT = /^(\w+)\0\d+$/;

/** The key as it was written. */
export function writtenKey(key: string): string {
  const name = REPEAT.exec(key)?.[1];
  return name !== undefined && REPEATABLE.includes(name) ? name : key;
}

/** Gives each repeat of such a key a name of its own, and withdraws the parser's error about it. */
export function renameRepeats(document: ParsedYaml): void {
  const { items = [] } = (document.contents ?? {}) as { items?: ({ key?: Key | null } | null)[] };
  const seen = new Set<unknown>();
  const renamed = new Set<number | undefined>();
  for (const [index, item] of items.entries()) {
    const key = item?.key;
    if (typeof key?.value !== "string" || !REPEATABLE.includes(key.value)) continue;
    const isRepeat = seen.has(key.value);
    seen.add(key.value);
    if (!isRepeat) continue;
    key.value = `${key.value}\0${index}`;
    renamed.add(key.range?.[0]);
  }
  document.errors = document.errors.filter(({ code, pos }) => code !== "DUPLICATE_KEY" || !renamed.has(pos[0]));
}

function nameOf(entry: Json | undefined): Json | undefined {
  return isObject(entry) ? entry.name : undefined;
}

/** Where each later entry goes. A name that one list has twice stays there twice, and is reported as before. */
function placesOf(earlier: Json[], later: Json[]): number[] {
  const [known, names] = [earlier.map(nameOf), later.map(nameOf)];
  let end = earlier.length;
  return names.map((name, index) =>
    typeof name === "string" && names.indexOf(name) === index && known.includes(name) ? known.indexOf(name) : end++,
  );
}

/** A value of the wrong kind is kept, wherever it stands, so that it is reported. */
function mergeValues(key: string, earlier: Json | undefined, later: Json): Json {
  if (earlier === undefined) return later;
  if (LISTS.includes(key)) {
    if (!Array.isArray(earlier)) return earlier;
    if (!Array.isArray(later)) return later;
    const merged = [...earlier];
    for (const [index, place] of placesOf(earlier, later).entries()) {
      const [old, entry = null] = [merged[place], later[index]];
      merged[place] = isObject(old) && isObject(entry) ? { ...old, ...entry } : entry;
    }
    return merged;
  }
  if (!isObject(earlier)) return MAPS.includes(key) ? earlier : later;
  if (!isObject(later)) return later;
  const isOtherForm = key === "approvals" && "update" in earlier !== "update" in later;
  return isOtherForm ? later : { ...earlier, ...later };
}

/** The config that these entries make, in order. Their keys may be repeats, renamed or not. */
export function mergeEntries(entries: [string, Json][]): JsonObject {
  const merged = new Map<string, Json>();
  for (const [name, value] of entries) {
    const key = writtenKey(name);
    merged.set(key, mergeValues(key, merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Where the part of the merged config at `path` was written: the last entry that gives it, or else that holds it. */
export function originIn(entries: [string, Json][], path: Path): Path {
  const [key, step, field] = path;
  const origins: { path: Path; isExact: boolean }[] = [];
  let merged: Json | undefined;
  for (const [name, value] of entries.filter(([each]) => writtenKey(each) === key)) {
    const earlier = merged;
    merged = mergeValues(String(key), earlier, value);
    if (step === undefined) origins.push({ path: [name], isExact: merged === value });
    else if (LISTS.includes(String(key)) && Array.isArray(value)) {
      const index = placesOf(Array.isArray(earlier) ? earlier : [], value).indexOf(Number(step));
      const entry = value[index];
      const isExact = isObject(entry) && own(entry, String(field)) !== undefined;
      if (index >= 0) origins.push({ path: [name, index, ...path.slice(2)], isExact });
    } else
      origins.push({
        path: [name, ...path.slice(1)],
        isExact: isObject(value) && own(value, String(step)) !== undefined,
      });
  }
  const isWrongKind = step === undefined && (LISTS.includes(String(key)) ? !Array.isArray(merged) : !isObject(merged));
  const exact = step === undefined && !isWrongKind ? undefined : origins.findLast(({ isExact }) => isExact);
  return (exact ?? origins.at(-1))?.path ?? path;
}
