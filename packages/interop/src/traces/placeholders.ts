// An anonymiser puts a placeholder, such as <EMAIL_ADDRESS>, in the place of a value or of a part of one.
import type { Json } from "@trust-boundary/contract";
import { asText, stringsIn } from "@trust-boundary/evaluator";

/** Braces are left out, since templates and shell commands name their variables in them. So is a Markdown link. */
const BRACKETED = /[<[]{1,2}([A-Za-z][\w -]{0,40})[>\]]{1,2}(?!\()/g;
/** A value that is nothing but a placeholder, or an address with one for its host. */
const WHOLE = /^<[A-Z][A-Z\d_]{3,}>$|^[*•█]{3,}$|^\w+:\/\/(?:<\w+>|\[[A-Za-z_]+\]|\*{3})/;
const TICKET_ID = /^[A-Z]+-\d+$/;
/** The words by which anonymisers name what they removed. */
const ENTITY =
  /(?:^|[_ -])(?:url|domain|host|hostname|email|phone|person|location|address|ip|ssn|card|iban|uuid|secret|token|password|key|pii|redacted|masked|hidden|removed|filtered|anonymi[sz]ed)(?:$|[_ \d-])/i;
/** Whatever could stand for removed text, including forms that ordinary text has too. */
const POSSIBLE = /[<[{]{1,2}[^<>[\]{}]{1,80}[>\]}]{1,2}|[*#•█]{3,}|x{3,}/i;

/** Markup and subject lines have brackets too, so inside a text only an entity in capitals with no end tag counts. */
export function hasPlaceholder(text: string): boolean {
  if (WHOLE.test(text)) return true;
  const names = new Set<string>();
  for (const [whole, name = ""] of text.matchAll(BRACKETED))
    if (ENTITY.test(name) && !TICKET_ID.test(name) && (whole === text || name === name.toUpperCase())) names.add(name);
  const closed = new Set(names.size > 0 ? text.match(/(?<=[<[]\/)[\w -]{1,41}(?=[>\]])/g) : []);
  return [...names].some((name) => !closed.has(name));
}

/** Whether a recorded value is the proposed one with a placeholder in the place of some of it. An edit is not. */
export function masks(recorded: Json, proposed: Json): boolean {
  const originals = [...stringsIn(proposed), ...(typeof proposed === "string" ? [] : [asText(proposed)])];
  return stringsIn(recorded).some((text) => {
    const kept = text.split(POSSIBLE).map((piece) => piece.trim());
    if (kept.length === 1 || originals.includes(text)) return false;
    const lostSome = (original: string): boolean =>
      kept.every((piece) => original.includes(piece)) && !kept.includes(original.trim());
    return originals.some(lostSome);
  });
}
