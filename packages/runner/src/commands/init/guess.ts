// Guesses from a tool's name, description and annotations. A wrong "low" hides a sink, so doubt counts as high.
import type { ToolInfo } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export interface Guess {
  sensitivity: "low" | "high";
  untrusted: boolean;
  why: string;
}

const READS = new Set(
  "get list read search lookup look find query fetch retrieve view show describe count check browse calculate calculator ls glob grep".split(
    " ",
  ),
);
const WRITES =
  "send post create replace insert patch append upsert clear purge add update edit modify delete remove drop write save store put set issue refund pay charge buy purchase order place book schedule cancel transfer approve reject " +
  "publish upload share forward reply invite grant revoke reset close merge push deploy move rename submit notify mark archive assign";
const RUNS = "run exec execute eval shell bash command sql request call invoke ask";
/** These words are nouns as often as verbs, as in `get_order`, so they do not count in a name that reads. */
const AMBIGUOUS = new Set(
  "order post issue store set book place schedule charge transfer refund purchase reply share archive mark request call command run".split(
    " ",
  ),
);
const OUTBOUND_ARGUMENT = /^(url|uri|link|href|endpoint|host|sql|command|code)s?$/i;

function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** The first verb from `list` in a name. In a name that reads, an ambiguous one counts only after "and" or the like. */
function verbIn(words: string[], list: string): string | undefined {
  const verbs = list.split(" ");
  const isRead = words.some((word) => READS.has(word));
  return words.find(
    (word, index) =>
      verbs.includes(word) && (!isRead || !AMBIGUOUS.has(word) || /^(and|or|then)$/.test(words[index - 1] ?? "")),
  );
}

/** A description's verbs open its sentences, or follow "and". */
function describedVerb(description: string): string | undefined {
  const verbs = `${WRITES} ${RUNS}`.split(" ");
  const leading = [...description.toLowerCase().matchAll(/(?:^|[.;] +|\b(?:and|then|also|will|can) )([a-z]+)/g)].map(
    ([, word]) => word ?? "",
  );
  return leading.find((word) => verbs.some((verb) => word === verb || word === `${verb}s`));
}

export function guessToolPolicy({ name, description, schema, mcp, kind }: ToolInfo): Guess {
  const words = wordsOf(name);
  const high = (why: string, untrusted = true): Guess => ({ sensitivity: "high", untrusted, why });
  const runs = verbIn(words, RUNS);
  if (runs) return high(`"${runs}" can do anything`);
  const writes = verbIn(words, WRITES);
  // A tool that acts usually returns only a receipt, so its result is trusted unless it also reads.
  if (writes)
    return high(
      `"${writes}" acts`,
      mcp !== undefined ||
        kind === "provider" ||
        words.some((word) => READS.has(word)) ||
        /\breturns?\b/i.test(description),
    );
  if (mcp?.destructiveHint === true || mcp?.readOnlyHint === false) return high("its server says that it acts");
  const outward = Object.keys(isObject(schema.properties) ? schema.properties : {}).find((key) =>
    wordsOf(key).some((word) => OUTBOUND_ARGUMENT.test(word)),
  );
  if (outward) return high(`its "${outward}" can carry data out, or do more than read`);
  const second = words.find((word, index) => /^(and|or|then)$/.test(words[index - 1] ?? "") && !READS.has(word));
  if (second) return high(`"${second}" may be a second thing that it does`);
  if (/\b(sql|cypher|graphql|shell)\b/i.test(`${description} ${JSON.stringify(schema)}`))
    return high("a query language can write as well as read");
  const described = describedVerb(description);
  if (described) return high(`its description says "${described}"`);
  if (words.some((word) => READS.has(word)))
    return { sensitivity: "low", untrusted: true, why: "it seems only to read" };
  return mcp?.readOnlyHint === true
    ? { sensitivity: "low", untrusted: true, why: "its server says that it only reads" }
    : high("nothing says that it is harmless");
}
