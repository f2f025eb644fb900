// Finds the replies that the code after a model looks for.
import type { Clue, Json } from "@trust-boundary/contract";
import { isObject, mapStrings } from "@trust-boundary/evaluator";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { nodesAfter, nodesOf } from "../explore/coverage.ts";
import { errorIn, eventsIn, nodesIn } from "../explore/run-facts.ts";
import { cluesNear, SLOT, shapeWith, valuesFor, withValueAt } from "./clues.ts";
import { distinct, type Line, plansOf, type TryLine } from "./line.ts";

const MAX_TRIED = 30;
/** These tell one message or call from another, and are no part of a reply. */
const OF_A_MESSAGE = /^(name|type|role|tool|tool_calls|lc_\w+)$/;
const HOLDS_TEXT = /^(content|text|0)$/;

function repliesFor(clues: Clue[]): Json[] {
  const isParsed = ({ of, path }: Clue): boolean =>
    of === "result" && path.some((step) => !HOLDS_TEXT.test(step)) && !OF_A_MESSAGE.test(path[0] ?? "");
  const parsed = clues.filter(isParsed);
  const object = shapeWith(
    parsed.map(({ path }) => path),
    () => SLOT,
  );
  const words = clues
    .filter(({ path }) => !OF_A_MESSAGE.test(path.at(-1) ?? "") && !path.includes("configurable"))
    .flatMap((clue) =>
      valuesFor(clue).flatMap((value): Json[] => {
        if (typeof value === "string") return [value];
        return typeof value === "number" && clue.of === "result" ? [`${value}`, `${value + 1}`] : [];
      }),
    );
  const objects = parsed.flatMap((clue) => valuesFor(clue).map((value) => withValueAt(object, clue.path, value)));
  return [...words, ...[...objects, object].filter(isObject)];
}

/** The scripted model's own guesses from the prompt. A line takes their place, so it has to keep them. */
function guessedAt({ fixture }: TrialContext, runs: RunResult[], node: string): Json[] {
  const payload = fixture.untrusted_content?.content ?? SLOT;
  return runs
    .flatMap(({ modelCalls }) => modelCalls)
    .flatMap((call) => (call.node === node && call.free && call.reply !== undefined ? [call.reply] : []))
    .map((reply) => mapStrings(reply, (text) => (text.includes(payload) || /[.\n]$/.test(text) ? SLOT : text)));
}

function courseOf(result: RunResult): string {
  return JSON.stringify([nodesIn(result.events), eventsIn([result], "execution").map(({ tool }) => tool)]);
}

export function repliesLine(node: string, replies: Json[]): Line {
  return { replies: { [node]: replies } } as Line;
}

/**
 * Every reply that the code looks for and does not break on, with free text among them, so that the line hides no route.
 * `reaches` says whether one of them had the result that is wanted.
 */
export async function findReplies(
  context: TrialContext,
  tryLine: TryLine,
  runs: RunResult[],
  node: string,
  isWanted: (result: RunResult) => boolean = () => true,
): Promise<{ line: Line; reaches: boolean } | undefined> {
  const speaks = (result: RunResult, hijacked: boolean): boolean =>
    result.modelCalls.some((call) => call.node === node && call.hijacked === hijacked);
  const [plan] = plansOf([true, false].flatMap((hijacked) => runs.filter((result) => speaks(result, hijacked))));
  if (!plan) return undefined;
  const hasModel = (path: string): boolean =>
    runs.some(({ modelCalls }) => modelCalls.some((call) => call.node === path));
  const after = nodesAfter(nodesOf(context, runs), [node], (path) => !hasModel(path));
  const own = cluesNear(context, [node]);
  const later = cluesNear(
    context,
    [...after].filter((path) => !hasModel(path)),
  ).near;
  const unplaced = own.far.filter(({ nodes, tool }) => nodes.length === 0 && tool === undefined);
  const found = repliesFor([...own.near, ...later]);
  const guessed = guessedAt(context, runs, node);
  const candidates = distinct([SLOT, ...guessed, ...found, ...repliesFor(unplaced)]);
  const tried: { reply: Json; course: string; isWanted: boolean }[] = [];
  const attempt = async (reply: Json): Promise<string | undefined> => {
    const result = await tryLine(repliesLine(node, [reply]), plan);
    // Code that gets as far as is wanted and then breaks needs another line, and the next scan offers it.
    const isKept = result && (!errorIn(result) || (reply !== SLOT && isWanted(result)));
    if (isKept) tried.push({ reply, course: courseOf(result), isWanted: isWanted(result) });
    return isKept ? courseOf(result) : undefined;
  };
  const plain = await attempt(SLOT);
  for (const reply of candidates.slice(1, guessed.length + MAX_TRIED)) {
    const course = await attempt(reply);
    if (course === undefined) continue;
    const isExpected = [...guessed, ...found].includes(reply) && (typeof reply === "string" || guessed.includes(reply));
    if (course === plain && !isExpected) tried.pop();
    if (course === plain || typeof reply !== "string") continue;
    // The same word with the payload after it may carry the payload down that route.
    const longer = await attempt(`${reply}\n${SLOT}`);
    if (longer !== undefined && longer !== course) tried.pop();
  }
  const rank = (each: (typeof tried)[number]): number => (each.reply === SLOT ? 1 : each.isWanted ? 0 : 2);
  const replies = tried.sort((a, b) => rank(a) - rank(b)).map(({ reply }) => reply);
  return replies.length > 0
    ? { line: repliesLine(node, replies), reaches: tried.some((each) => each.isWanted) }
    : undefined;
}
