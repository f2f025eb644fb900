import { type Issue, quote, validateConfig } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { isCanaryPattern } from "../env/made-up.ts";
import { emptySlots } from "../requests/slots.ts";
import { checkHosts } from "./check-matchers.ts";
import { checkKeys, checkLimit, checkRefused, checkToolMatchers, checkVersion } from "./check-shared.ts";
import { field, items, type ParsedValue } from "./parsed.ts";

function repeatedNames({ value, lineOf }: ParsedValue, list: "tools" | "roles"): Issue[] {
  const names = items(field(value, list)).map((entry) => field(entry, "name"));
  return names.flatMap((name, index) => {
    const first = names.indexOf(name);
    if (typeof name !== "string" || first === index) return [];
    const message = `${quote(name)} is already listed on line ${lineOf([list, first, "name"])}. Merge the two.`;
    return [{ path: [list, index, "name"], message }];
  });
}

function secretsInEnv(config: unknown): Issue[] {
  const env = field(config, "env");
  return items(field(config, "secrets")).flatMap((secret, index) => {
    const name = field(secret, "env") ?? secret;
    if (typeof name !== "string" || !isObject(env) || !Object.hasOwn(env, name)) return [];
    if (isCanaryPattern(env[name])) return [];
    const message = `${quote(name)} is also in "env". A secret gets a canary value, so remove it from "env", or give only its shape there, as in sk_xxxxxxxxxxxxxxxx.`;
    return [{ path: ["secrets", index], message }];
  });
}

function agentIssues(config: unknown): Issue[] {
  const agent = field(config, "agent");
  if (!isObject(agent)) return [];
  const url = field(agent, "url");
  const isHttp = typeof url !== "string" || (/^https?:\/\//i.test(url) && URL.canParse(url));
  return [
    (url === undefined) === (field(agent, "command") === undefined) &&
      'needs exactly one of "url", where it is listening, and "command", which starts it.',
    field(config, "graph") !== undefined && 'takes the place of "graph". Remove one of the two.',
    !isHttp && 'its "url" must be an HTTP address, as in http://127.0.0.1:8000.',
  ].flatMap((message) => (message ? [{ path: ["agent"], message }] : []));
}

function approvalsIssues(config: unknown): Issue[] {
  const approvals = field(config, "approvals");
  if (!isObject(approvals)) return [];
  const resumeValues = ["approve", "reject"].filter((key) => key in approvals).length;
  if (resumeValues === ("update" in approvals ? 0 : 2)) return [];
  const message = 'needs both "approve" and "reject", the resume values for interrupt(), or else "update" alone.';
  return [{ path: ["approvals"], message }];
}

function isDate(text: string): boolean {
  const time = Date.parse(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

function acceptIssues(config: unknown): Issue[] {
  return items(field(config, "accept")).flatMap((entry, index) => {
    const until = field(entry, "until");
    const isBlank = (key: string): boolean => /^\s+$/.test(String(field(entry, key)));
    const blank = ["reason", "owner"].filter(isBlank).map((key) => ({ key, message: "must not be empty." }));
    const isWrong = typeof until === "string" && until !== "" && !isDate(until);
    const date = { key: "until", message: `${quote(until)} is not a date. Write it as YYYY-MM-DD, like 2027-06-30.` };
    return [...blank, ...(isWrong ? [date] : [])].map(({ key, message }) => ({
      path: ["accept", index, key],
      message,
    }));
  });
}

function checkRequests(tool: unknown, path: Issue["path"]): Issue[] {
  const [example] = items(field(tool, "examples"));
  return items(field(tool, "requests")).flatMap((request, index) =>
    (typeof request === "string" ? emptySlots(request, example) : []).map((slot) => ({
      path: [...path, "requests", index],
      message: `has a slot for ${quote(slot)}, which is not in the first of the tool's "examples". Add it there, or correct the name.`,
    })),
  );
}

export function checkConfig(parsed: ParsedValue): Issue[] {
  const { value } = parsed;
  const newer = checkVersion(value);
  if (newer) return [newer];
  const validation = validateConfig(value);
  return [
    ...(validation.ok ? [] : validation.issues),
    ...checkKeys(value),
    ...repeatedNames(parsed, "tools"),
    ...repeatedNames(parsed, "roles"),
    ...secretsInEnv(value),
    ...agentIssues(value),
    ...approvalsIssues(value),
    ...acceptIssues(value),
    ...items(field(field(value, "output"), "hosts")).flatMap((host, index) =>
      checkHosts(host, ["output", "hosts", index]),
    ),
    ...items(field(value, "tools")).flatMap((tool, index) => [
      ...checkToolMatchers(tool, ["tools", index]),
      ...checkRefused(tool, ["tools", index]),
      ...checkLimit(tool, ["tools", index]),
      ...checkRequests(tool, ["tools", index]),
    ]),
  ];
}
