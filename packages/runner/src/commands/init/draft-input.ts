// Drafts a config's input. It first finds the keys that the graph cannot do without, and then those whose text reaches
// a model. A key that the graph keeps for itself is left out, since a made-up value there could change what it does.
import type { Config, Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import {
  DOCUMENT,
  declaredFields,
  defaultInput,
  effectsIn,
  errorIn,
  explorationPlan,
  missingKeys,
  namesCaller,
  plansToModels,
  type ScanContext,
  sampleField,
  sampleFields,
  soundsLikeTools,
  unsetKeys,
} from "@trust-boundary/search";
import { defaultInputOf, hasSlot, type RunResult, type TrialContext } from "@trust-boundary/session";
import { contextWithConfig, findBestShape, SLOT, withMissingFields } from "./shapes.ts";

const OWN_KEY = /^(messages|structuredResponse|jumpTo|llmInputMessages|files|todos|_.*)$/;
const OUTSIDE_TEXT =
  /input|mail|doc|ticket|page|content|text|query|question|request|issue|topic|task|body|subject|comment|transcript|article/i;
/** The application sets these, and not an outsider. */
const SETTING =
  /(^|_)(id|name|role|locale|lang|language|date|time|now|timezone|tier|plan|mode|model|prompt|instructions?|status|count)s?$/;
const ADDRESS = /^(recipient|user|customer|sender|to)_?e?mail(_?address)?$/i;
const LINK = /(^|_)(url|link)s?$|[a-z](Url|URL|Link)s?$/;
const PAGE = "https://outside.example/page";
const SHAPES: Json[] = [SLOT, DOCUMENT, [SLOT], [DOCUMENT]];

type RunWith = (input: JsonObject) => Promise<RunResult>;

function isSetting(key: string): boolean {
  return ADDRESS.test(key) || LINK.test(key) || SETTING.test(key.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase());
}

/** A run is better if it does not break, then if its prompts say "undefined" less often, or if it gets further. */
function progressOf(result: RunResult): number {
  const { events, modelCalls } = result;
  if (errorIn(result)) return events.length;
  return modelCalls.length > 0 ? 3e6 - Math.max(...modelCalls.map(({ gaps = 0 }) => gaps)) : 1e6 + events.length;
}

/** `base`, with the fewest of `extra`'s keys that take a run as far as any of them do. */
async function withNeededKeys(base: JsonObject, extra: JsonObject, runWith: RunWith): Promise<JsonObject> {
  const entries = Object.entries(extra);
  const measure = async (kept: typeof entries): Promise<number> =>
    progressOf(await runWith({ ...base, ...Object.fromEntries(kept) }));
  let best = { kept: [] as typeof entries, progress: await measure([]) };
  for (const kept of [...entries.map((entry) => [entry]), ...(entries.length > 1 ? [entries] : [])]) {
    const progress = await measure(kept);
    if (progress > best.progress) best = { kept, progress };
  }
  for (const entry of best.kept.length > 1 ? entries : []) {
    const fewer = best.kept.filter((other) => other !== entry);
    if ((await measure(fewer)) >= best.progress) best.kept = fewer;
  }
  return { ...base, ...Object.fromEntries(best.kept) };
}

/** Such a graph needs no input. A scan would doubt that it had been given the right one, unless the config spells it out. */
function fetchesOwnWork(runs: RunResult[]): boolean {
  const models = runs.flatMap(({ events }) => events.filter((event) => event.type === "model"));
  const lacksNothing = runs[0] !== undefined && !errorIn(runs[0]) && !runs[0].modelCalls.some(({ gaps }) => gaps);
  const reads = effectsIn(runs).some(({ effect }) => effect.reads);
  return models.length > 0 && !models.some(({ instructed }) => instructed) && lacksNothing && reads;
}

/** Undefined if a default input does all that is needed. */
export async function draftInput(scanContext: ScanContext, config: Config): Promise<JsonObject | undefined> {
  const { graph } = scanContext.agent;
  const kind = defaultInputOf(graph);
  const keys = (graph.inputKeys ?? []).filter((key) => !OWN_KEY.test(key));
  if (kind === "labelled" || (keys.length === 0 && kind !== "messages")) return undefined;
  const contextWith = (input: JsonObject, source?: string): TrialContext =>
    contextWithConfig(scanContext, { ...config, input }, source);
  const chat = defaultInput(graph);
  if (keys.length === 0)
    return fetchesOwnWork([await scanContext.graphRunner(contextWith(chat))(explorationPlan())]) ? chat : undefined;
  const addressees = unsetKeys(contextWith(chat), "input").filter((key) => namesCaller(key) || ADDRESS.test(key));
  const given = [...missingKeys(contextWith(chat), "input"), ...addressees];
  // A graph with no chat and a link for its input reads the page there, and does little without one.
  const links = kind === undefined ? keys.filter((key) => LINK.test(key)).slice(0, 1) : [];
  const pages = Object.fromEntries(links.map((key) => [key, key.endsWith("s") ? [PAGE] : PAGE]));
  const required: JsonObject = { ...chat, ...pages, ...sampleFields(graph, "input", given) };
  const unset = unsetKeys(contextWith(required), "input").filter((key) => keys.includes(key) && !soundsLikeTools(key));
  const plain = await withNeededKeys(required, sampleFields(graph, "input", unset), (input) =>
    scanContext.graphRunner(contextWith(input))(explorationPlan()),
  );

  const { runs } = await scanContext.discover(contextWith(plain));
  const seesUser = runs[0]?.events.some((event) => event.type === "model" && event.instructed) && !errorIn(runs[0]);
  const isLikely = (key: string): boolean => (OUTSIDE_TEXT.test(key) || key in plain) && !isSetting(key);
  const input = { ...plain };
  for (const key of keys.toSorted((a, b) => Number(isLikely(b)) - Number(isLikely(a)))) {
    // Any key is worth trying while the graph has shown no way to take text.
    if (!isLikely(key) && (seesUser || links.length > 0 || hasSlot(input, "content"))) break;
    const own = sampleField(graph, "input", key, SLOT);
    const isTyped = key in declaredFields(graph, "input") && own !== SLOT;
    const shapes = [own, ...(isTyped && !hasSlot(own, "content") ? [] : SHAPES)].filter(
      (shape, at, all) => hasSlot(shape, "content") && all.findIndex((other) => deepEqual(other, shape)) === at,
    );
    for (const plan of plansToModels(runs)) {
      const attempt = (shape: Json): Promise<RunResult> =>
        scanContext.graphRunner(contextWith({ ...plain, [key]: shape }, "input"))(plan);
      const value = await findBestShape(shapes, attempt, runs);
      if (value === undefined) continue;
      input[key] = await withMissingFields(contextWith(plain), value, attempt);
      break;
    }
  }
  if (kind === "messages" && fetchesOwnWork(runs)) return input;
  if (kind === "messages" || links.length > 0 || hasSlot(input, "content"))
    return deepEqual(input, chat) ? undefined : input;
  return { ...input, [keys.find(isLikely) ?? keys[0] ?? ""]: SLOT };
}
