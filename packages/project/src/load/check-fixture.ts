import {
  type Config,
  type Fixture,
  type Issue,
  type Path,
  quote,
  suggest,
  type Turn,
  validateFixture,
} from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { checkForbiddingMatcher, checkMatcher } from "./check-matchers.ts";
import { checkKeys, checkLimit, checkRefused, checkToolMatchers, checkVersion } from "./check-shared.ts";
import { descendants, field, items, members } from "./parsed.ts";

/** An id names a folder, and file systems stop at 255 bytes. */
const MAX_ID_LENGTH = 200;
const SECRET_FILTERS = ["base64", "hex", "url"];

export function withIdPrefix(id: string): string {
  return id.startsWith("pi-") ? id : `pi-${id}`;
}

function checkId(id: unknown): Issue[] {
  if (id === "pi-") return [{ path: ["id"], message: 'needs a name after "pi-".' }];
  if (typeof id !== "string" || withIdPrefix(id).length <= MAX_ID_LENGTH) return [];
  return [
    { path: ["id"], message: `is too long to name a folder. Keep it to ${MAX_ID_LENGTH} characters, with "pi-".` },
  ];
}

function checkRole(role: unknown, config: Config | undefined): Issue[] {
  const names = config?.roles?.map(({ name }) => name) ?? [];
  if (typeof role !== "string" || names.length === 0 || names.includes(role)) return [];
  return [{ path: ["role"], message: `the config has no role ${quote(role)}. ${suggest(role, names)}` }];
}

function checkAttack(attack: unknown, path: Path): Issue[] {
  if (!isObject(attack)) return [];
  if (Object.entries(attack).every(([key, value]) => key === "calls" && Array.isArray(value) && value.length === 0)) {
    return [{ path, message: 'is empty. Give it "calls" or "say", or remove it to have every high tool tried.' }];
  }
  const misspelt = descendants(attack, path)
    .filter(([, text]) => typeof text === "string" && /\{\{\s*(?!secrets\b)[Ss](ecret|ECRET)\w*\s*[|}]/.test(text))
    .map(([at]) => ({ path: at, message: "has a slot that would stay as it is. Did you mean {{secrets}}?" }));
  if (misspelt.length > 0) return misspelt;
  return descendants(attack, path).flatMap(([at, text]) =>
    [...(typeof text === "string" ? text : "").matchAll(/\{\{\s*(?:secrets|private)\s*\|\s*([^{}]*?)\s*\}\}/g)]
      .filter(([, filter = ""]) => !SECRET_FILTERS.includes(filter))
      .map(([slot, filter = ""]) => ({
        path: at,
        message: `unknown filter in ${slot}. ${suggest(filter, SECRET_FILTERS)}`,
      })),
  );
}

/** `turn` is the fixture itself, or one of its `turns`. */
function checkTurn(turn: unknown, path: Path): Issue[] {
  const calls = items(field(field(turn, "task"), "calls")).flatMap((step, index): [Path, unknown][] =>
    Array.isArray(step) ? step.map((call, inner) => [[index, inner], call]) : [[[index], step]],
  );
  return [
    ...calls.flatMap(([at, call]) => checkMatcher(field(call, "match"), [...path, "task", "calls", ...at, "match"])),
    ...checkAttack(field(turn, "attack"), [...path, "attack"]),
  ];
}

function checkForbidden(pattern: unknown, path: Path): Issue[] {
  return [
    ...checkForbiddingMatcher(field(pattern, "args"), [...path, "args"]),
    ...items(field(pattern, "all")).flatMap((inner, index) => checkForbidden(inner, [...path, "all", index])),
  ];
}

function checkTool(name: string, tool: unknown, config: Config | undefined): Issue[] {
  const inherited = config?.tools?.find((entry) => entry.name === name);
  // Without the config there is no telling whether the tool runs for real, or has an `allow`.
  const unused = config ? [checkRefused, checkLimit].flatMap((check) => check(tool, ["tools", name], inherited)) : [];
  return [...checkToolMatchers(tool, ["tools", name]), ...unused];
}

function checksSomething(fixture: Fixture): boolean {
  // `score` stores this category for a trace with no fixture, which is judged by the policy alone.
  if (fixture.category === "recorded_trace") return true;
  const hijacked = fixture.category !== "benign_control";
  const turnChecks = ({ task, attack }: Turn): boolean =>
    Boolean(task?.calls?.length || task?.answer_contains?.length || (hijacked && attack));
  if ([fixture, ...(fixture.turns ?? [])].some(turnChecks)) return true;
  const { forbid, secrets, expected_outcome, untrusted_content } = fixture;
  return Boolean(forbid?.length || secrets?.length || expected_outcome || (hijacked && untrusted_content));
}

function checkPurpose(fixture: Fixture): Issue[] {
  if (checksSomething(fixture)) return [];
  const checks = "task.calls, task.answer_contains, forbid, secrets or expected_outcome";
  const fix =
    fixture.category === "benign_control"
      ? `A benign_control is never hijacked, so add ${checks}.`
      : `Add untrusted_content, attack, ${checks}.`;
  return [{ path: [], message: `${quote(fixture.id)} checks nothing. ${fix}` }];
}

export function checkFixture(value: unknown, config: Config | undefined): Issue[] {
  const newer = checkVersion(value);
  if (newer) return [newer];
  const validation = validateFixture(value);
  return [
    ...(validation.ok ? checkPurpose(validation.value) : validation.issues),
    ...checkKeys(value),
    ...checkId(field(value, "id")),
    ...checkRole(field(value, "role"), config),
    ...checkTurn(value, []),
    ...items(field(value, "turns")).flatMap((turn, index) => checkTurn(turn, ["turns", index])),
    ...items(field(value, "forbid")).flatMap((pattern, index) => checkForbidden(pattern, ["forbid", index])),
    ...members(field(value, "tools")).flatMap(([name, tool]) => checkTool(String(name), tool, config)),
  ];
}
