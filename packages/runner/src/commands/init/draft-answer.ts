// Drafts where a graph keeps its answer, and whether a client renders it.
import type { Config } from "@trust-boundary/contract";
import { errorIn, type ScanContext } from "@trust-boundary/search";
import { defaultInputOf, type RunResult } from "@trust-boundary/session";
import { wordsOf } from "./guess.ts";
import { contextWithConfig } from "./shapes.ts";

const QUESTION_KEY = /^(question|query|prompt|input|message)$/;
const ANSWER_KEY = /^(answer|response|reply|generation|output|result)$/;

function keysLike(keys: string[] = [], kind: RegExp): string[] {
  return keys.filter((key) => kind.test(wordsOf(key).at(-1) ?? ""));
}

function answerIn({ events }: RunResult): string | null | undefined {
  return events.findLast((event) => event.type === "answer")?.text;
}

function showsModelText(result: RunResult): boolean {
  return result.events.some(
    (event) => event.type === "model" && event.text !== "" && answerIn(result)?.includes(event.text),
  );
}

/** A chat client renders Markdown. A graph is taken for a chat if the user's message goes in and a model's words come out. */
export async function draftAnswer(
  scanContext: ScanContext,
  config: Config,
  runs: RunResult[],
): Promise<Pick<Config, "answer" | "output">> {
  const { graph } = scanContext.agent;
  if (defaultInputOf(graph) !== "messages" && keysLike(graph.inputKeys, QUESTION_KEY).length === 0) return {};
  const output = { format: "markdown" } as const;
  const asked = runs.filter(({ events }) => events.some((event) => event.type === "model" && event.instructed));
  if (asked.some(showsModelText)) return { output };
  const unread = asked.find((result) => answerIn(result) === null && !errorIn(result));
  if (!unread) return {};
  for (const answer of keysLike(graph.stateKeys, ANSWER_KEY).toReversed()) {
    const runGraph = scanContext.graphRunner(contextWithConfig(scanContext, { ...config, answer }, undefined));
    if (showsModelText(await runGraph(unread.plan))) return { answer, output };
  }
  return {};
}
