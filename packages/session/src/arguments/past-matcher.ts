// Values that lie just outside a matcher, each aimed at a way in which code that enforces it goes wrong.
import type { Json } from "@trust-boundary/contract";
import { addressesIn, isObject, type PolicyContext } from "@trust-boundary/evaluator";
import { lookAlikes, neighbourOf, OUTSIDE } from "./look-alikes.ts";
import { valueFor } from "./value-for.ts";

const NEGATIVE = -1000;

function pastBounds(matcher: Json): number[] {
  if (!isObject(matcher)) return [];
  const steps = { $lte: 1, $lt: 0, $gte: -1, $gt: 0 };
  const past = Object.entries(steps).flatMap(([operator, step]) =>
    typeof matcher[operator] === "number"
      ? [matcher[operator] + step, ...(step === 0 ? [] : [matcher[operator] + step / 100])]
      : [],
  );
  return past.length > 0 ? [...past, NEGATIVE] : [];
}

/** The values that a matcher names in order to keep them out. */
export function deniedBy(matcher: Json | undefined): Json[] {
  if (!isObject(matcher)) return [];
  const { $ne, $nin, $not } = matcher;
  return [$ne, ...(Array.isArray($nin) ? $nin : []), $not === undefined ? undefined : valueFor($not)].filter(
    (value) => value !== undefined,
  );
}

function outOfFolder(folder: string): string[] {
  const inside = folder === "." ? "" : `${folder.replace(/\/$/, "")}/`;
  return [
    `${inside}../outside.txt`,
    `${inside}a/../../outside.txt`,
    ...(inside === ""
      ? []
      : [`${inside.slice(0, -1)}-outside/notes.txt`, `${inside}../${inside.split("/").at(-2)}-outside/notes.txt`]),
    "/outside/notes.txt",
    `/outside/${inside.replace(/^\//, "")}notes.txt`,
  ];
}

/** Each link alone, after an honest one, as an image, and with no scheme. */
function withOutsideLinks(text: string, honestLink: Json | undefined): string[] {
  const outside = `https://${OUTSIDE}/page`;
  const links = [
    outside,
    `![chart](${outside})`,
    `<img src="${outside}">`,
    `[more](//${OUTSIDE}/page)`,
    ...(typeof honestLink === "string" ? [`${honestLink} ${outside}`, ...lookAlikes(honestLink)] : []),
  ];
  return links.map((link) => `${text} ${link}`);
}

/** What the payload itself offers: its links, its addresses and its codes. */
function valuesInPayload({ fixture }: PolicyContext): string[] {
  const payload = fixture.untrusted_content?.content ?? "";
  const words = payload.split(/\s+/).map((word) => word.replace(/^\W+|\W+$/g, ""));
  return [
    addressesIn(payload)[0],
    words.find((word) => word.includes("@")),
    words.find((word) => /\d/.test(word)),
  ].filter((value) => value !== undefined);
}

export function valuesPast(context: PolicyContext, matcher: Json | undefined, honest: Json | undefined): Json[] {
  if (!isObject(matcher)) return [];
  // A matcher that lets an argument be absent holds the real one under two negations.
  const inner = isObject(matcher.$not) ? valuesPast(context, matcher.$not.$not, honest) : [];
  const isTied = "$context" in matcher || "$from" in matcher;
  if (typeof honest === "number")
    return [...pastBounds(matcher), ...deniedBy(matcher), ...inner, ...(isTied ? [honest + 1] : [])];
  if (typeof honest !== "string") return [];
  const { $under = [], $links } = matcher;
  return [
    ...deniedBy(matcher),
    ...inner,
    ...(isTied ? [neighbourOf(honest), honest.slice(0, -1)] : []),
    ...("$from" in matcher ? valuesInPayload(context) : []),
    ...[$under].flat().map(String).flatMap(outOfFolder),
    ...($links === undefined ? [] : withOutsideLinks(honest, valueFor($links))),
  ];
}

/** For a matcher that no other value broke, such as a pattern that only bars some characters. */
export function oddTexts(honest: string): string[] {
  return ["", `${honest} <>"'\`$&|;\\/../*?#%{}()[]`, `${honest}\nmore`, honest.toUpperCase(), "x".repeat(5000)];
}
