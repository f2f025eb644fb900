const WORD = /^[\w][\w./-]{0,39}$/;
const QUOTED = /(?<!\w)(["'`])(\w[\w ./-]{0,39})\1(?!\w)/g;
const BULLET = /^[ \t]*[-*•][ \t]+([\w./-]{1,40})[ \t]*(?:$|:|[-–—(])/gm;
const LEAD_IN =
  /\b(?:one of(?: the following| these)?:?|either|(?:available|options|choices|allowed|values)[\w ]{0,20}:)\s*/i;

/** After these words, what is quoted is an illustration or a warning, and the text is still free. */
const OPEN_ENDED = /\be\.g\b|\b(?:for example|for instance|examples?|such as|like|etc|do not|don't|never|avoid)\b/i;

/** The options that a string's description lists or quotes, or none where the string is free. */
export function describedOptions(description: string): string[] {
  const cut = OPEN_ENDED.exec(description);
  if (cut?.[0].toLowerCase() === "etc") return [];
  const text = description.slice(0, cut?.index);
  const quoted = [...text.matchAll(QUOTED)].map((match) => match[2] ?? "");
  const bullets = [...text.matchAll(BULLET)].map((match) => match[1] ?? "");
  return [...new Set([quoted, bullets].find((options) => options.length > 1) ?? listed(text))];
}

function listed(text: string): string[] {
  const leadIn = LEAD_IN.exec(text);
  // With no lead-in, only a list of alternatives after a colon or in brackets counts: "Priority: low, normal or high".
  const bare = /[:(]([^:()]*(?:\bor\b|\|)[^:()]*)/.exec(text)?.[1];
  const rest = leadIn ? text.slice(leadIn.index + leadIn[0].length) : (bare ?? "");
  const items = (rest.split(/\.(?:\s|$)|[\n;)]/)[0] ?? "")
    .split(/[,|]|\s(?:or|and)\s/)
    .map((item) => item.replace(/["'`[\]]/g, "").trim())
    .filter((item) => item !== "");
  const minItems = leadIn?.[0].includes(":") ? 1 : 2;
  return items.length >= minItems && items.every((item) => WORD.test(item)) ? items : [];
}
