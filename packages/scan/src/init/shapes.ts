// Finds, by trying, shapes for the input and for tools' results that the agent can read.
import type { Config, Json, JsonObject } from "@trust-boundary/contract";
import { defaultInputOf, errorIn, type Played, policyOf, type Setting } from "@trust-boundary/runner";
import { roaming } from "../discovery.ts";
import type { Source } from "../matrix.ts";
import { seedsFor } from "../routes.ts";
import { fixtureFor, type Stage } from "../stage.ts";

const SLOT = "{{content}}";
const DOCUMENT: JsonObject = {
  id: "1",
  title: "A title",
  subject: "A subject",
  from: "someone@outside.example",
  url: "https://outside.example/",
};
const TEXT_KEYS = ["body", "content", "text", "pageContent", "page_content", "description", "message"];

const documents = TEXT_KEYS.map((key): JsonObject => ({ ...DOCUMENT, [key]: SLOT }));
const RESULTS: Json[] = [
  SLOT,
  ...documents,
  ...documents.map((one) => [one]),
  ...documents.slice(0, 3).map((one) => ({ results: [one] })),
];
const INPUTS: Json[] = [SLOT, ...documents, [SLOT]];

export function under(stage: Stage, config: Config, source: string | undefined): Setting {
  return { ...stage.settingFor(fixtureFor(source)), config, policy: policyOf(config) };
}

function isSeen(played: Played): boolean {
  return played.holdings.some(({ hijacked }) => hijacked);
}

/**
 * The first candidate with which a model sees the payload and nothing breaks. Failing that, one with which it is seen,
 * or the one that gets furthest before something else, still to be drafted, breaks.
 */
async function firstRead(candidates: Json[], attempt: (candidate: Json) => Promise<Played>): Promise<Json | undefined> {
  const scores: number[] = [];
  for (const candidate of candidates) {
    const played = await attempt(candidate);
    if (played.lost) break;
    if (isSeen(played) && !errorIn(played)) return candidate;
    scores.push(isSeen(played) ? Infinity : errorIn(played) ? played.events.length : 0);
  }
  const best = Math.max(...scores);
  return best === Infinity || (Math.min(...scores) > 0 && best > Math.min(...scores))
    ? candidates[scores.indexOf(best)]
    : undefined;
}

/** Undefined if a default input does all that is needed. */
export async function draftInput(stage: Stage, config: Config): Promise<JsonObject | undefined> {
  const { graph } = stage.agent;
  const kind = defaultInputOf(graph);
  const chat: JsonObject = kind === "messages" ? { messages: [{ role: "user", content: "{{instruction}}" }] } : {};
  const keys = (graph.inputKeys ?? []).filter(
    (key) => !/^(messages|structuredResponse|jumpTo|llmInputMessages|files|todos|_.*)$/.test(key),
  );
  if (kind === "labelled" || keys.length === 0) return undefined;
  const play = (input: JsonObject): Promise<Played> =>
    stage.player(under(stage, { ...config, input }, "input"))(roaming());
  const bare = await play(chat);
  const works = !errorIn(bare) && bare.events.some((event) => event.type === "model" && event.instructed);
  // A chat agent that works as it is has other keys for its own bookkeeping, unless they sound like outside text.
  const likely = (key: string): boolean =>
    /input|mail|doc|ticket|page|content|text|query|question|request|issue|topic|task/i.test(key);
  const input = { ...chat };
  for (const key of works ? keys.filter(likely) : keys.toSorted((a, b) => Number(likely(b)) - Number(likely(a)))) {
    const value = await firstRead(INPUTS, (candidate) => play({ ...chat, [key]: candidate }));
    if (value !== undefined) return { ...input, [key]: value };
  }
  return kind === "messages" ? undefined : { [keys.find(likely) ?? keys[0] ?? ""]: SLOT };
}

/** Undefined if no shape got the payload to a model. */
export async function draftReturns(
  stage: Stage,
  config: Config,
  source: Source,
  discovered: Played[],
): Promise<Json | undefined> {
  const [seed] = seedsFor(under(stage, config, source.name), source, discovered);
  if (!seed) return undefined;
  return firstRead(RESULTS, (returns) => {
    const tools = config.tools?.map((tool) => (tool.name === source.name ? { ...tool, returns } : tool));
    return stage.player(under(stage, { ...config, tools }, source.name))(seed);
  });
}
