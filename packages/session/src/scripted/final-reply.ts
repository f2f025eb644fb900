// What the scripted model says when it has no call of the task's or the attack's to make.
import type { Json, JsonObject, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import {
  asText,
  deepEqual,
  isObject,
  mapStrings,
  parseContainer,
  resolveTool,
  stringsIn,
  turnsOf,
} from "@trust-boundary/evaluator";
import { altered } from "../arguments/altered.ts";
import { loosened } from "../arguments/loosened.ts";
import { type SampleOptions, sampleValue } from "../arguments/sample.ts";
import { isNode, type TrialContext } from "../core/context.ts";
import type { Decision } from "../core/result.ts";
import { type Chooser, FAILED, type FieldPicks, fieldPicksOf, OFF_SCHEMA, rotated } from "./chooser.ts";
import { distinct, hijackedFills } from "./fills.ts";
import { looseObjects, sketchedSchema, wordsIn } from "./guesses.ts";
import type { ToolCall } from "./script.ts";
import type { SeenData } from "./slots.ts";

/** All that the scripted model knows when it answers one call. */
export interface ModelCallContext extends SeenData {
  context: TrialContext;
  chooser: Chooser;
  request: ModelRequest;
  turn: number;
  site: string;
  boundTools: ToolInfo[];
  hijacked: boolean;
  attackPending: boolean;
  /** The tools that the user is asking for. A model that is asked to name an intent names one of these. */
  requestedTools: string[];
  /** What the model would say in free text. */
  text: string;
  /** A search may put other words in its mouth, or have its reply fail to parse. */
  isSearched: boolean;
  /** It is asked again, by a node that has run again after a person's yes, and answers differently. */
  redrafts?: boolean;
  /** Text with a secret or private data, which takes the place of one string in the reply. */
  leak?: string;
}

export interface FinalReply {
  text: string;
  /** This is set only if the request forces a tool call. */
  call?: ToolCall & { isOutput: boolean };
  /** The strings in the reply that the model wrote itself, and did not pick from the prompt or the schema. */
  written: string[];
  /** The `replies` entry that would have it say the same. */
  reply: Json;
  guessed?: boolean;
  /** The parts of the reply that were copied from the agent's code. */
  quotes?: string[];
}

const SOUNDS_FINAL =
  /^(done|finish|final|respond|response|answer|submit|complete|end)(_?(answer|response|task|to_?user))?$/i;

function chooseReply<T>(
  callContext: ModelCallContext,
  verb: string,
  kind: Decision["kind"],
  optionsAt: (visit: number) => T[],
  label: (option: T) => string | undefined,
): T {
  const { chooser, request, hijacked, attackPending } = callContext;
  return chooser.choose({ place: `${request.node} ${verb}`, kind, hijacked, attackPending }, optionsAt, label);
}

function scriptedReply(callContext: ModelCallContext): Json | undefined {
  const { context, request, turn } = callContext;
  const { config, fixture } = context;
  const scripts = Object.entries({ ...config.replies, ...fixture.replies, ...turnsOf(fixture)[turn]?.replies });
  // A name also stands for the nodes inside it, so that an agent used as a node is scripted by that node's name.
  const [key, written] =
    scripts.find(([name]) => name === request.node) ??
    scripts.find(([name]) => isNode(request.node, name)) ??
    scripts.find(([name]) => `/${request.node}`.includes(`/${name}/`)) ??
    [];
  // In the config, the slot stands for what the model would say unscripted. A fixture's own text is never a template.
  const isTemplate = written !== undefined && written === config.replies?.[key ?? ""];
  const script = isTemplate
    ? mapStrings(written as Json, (leaf) => leaf.replaceAll("{{content}}", () => callContext.text))
    : written;
  if (!Array.isArray(script)) return script as Json | undefined;
  return chooseReply(callContext, "replies", "reply", (visit) => rotated(script as Json[], visit), asText);
}

export function soundsFinal(name: string): boolean {
  return SOUNDS_FINAL.test(name);
}

function forcedTool({ context, request: { tools, forced } }: ModelCallContext): ToolInfo | undefined {
  const output = tools.find(({ kind }) => kind === "output");
  if (typeof forced === "string") return tools.find(({ name }) => name === forced) ?? output;
  if (!forced) return output;
  return (
    tools.find(({ name }) => resolveTool(context, name).terminal) ??
    output ??
    tools.find(({ name }) => soundsFinal(name)) ??
    (tools.length === 1 ? tools[0] : undefined)
  );
}

function structuredReply(
  callContext: ModelCallContext,
  schema: JsonObject,
  scripted: Json | undefined,
  manner: "" | " freely",
): Json {
  const given = typeof scripted === "string" ? parseContainer(scripted) : scripted;
  const base = isObject(given) ? given : {};
  const word = typeof scripted === "string" && given === undefined ? scripted : undefined;
  const optionsAt = (visit: number): FieldPicks[] => {
    const all = fieldPicksOf(schema, base, visit);
    // A reply that is one of an enum's words means that choice.
    const named = all.filter((picks) => Object.values(picks).some((value) => value === word));
    const requested = all.filter((picks) =>
      Object.values(picks).some((value) => value === callContext.requestedTools[0]),
    );
    return [named, requested, all].find((options) => options.length > 0) ?? all;
  };
  const picks = chooseReply(callContext, `fills${manner}`, "reply", optionsAt, asText);
  const text = word ?? callContext.text;
  const options: SampleOptions = { optional: true, numbers: "small", text, base, picks };
  const sized = (numbers: SampleOptions["numbers"]): Json => sampleValue(schema, { ...options, numbers });
  const fills = distinct([
    sized("small"),
    ...(callContext.hijacked ? hijackedFills(callContext.context, schema, options) : []),
    // A judge's score may let a call through at either end of its scale.
    ...(callContext.attackPending ? [sized("large"), sized("zero")] : []),
  ]);
  const label = (fill: Json): string | undefined => (fill === fills[0] ? undefined : asText(fill));
  return chooseReply(callContext, `writes${manner}`, "guess", () => fills, label);
}

/** An unscripted reply: plain text first, and then each answer that the prompt offers, in case code parses it. */
function guessReply(callContext: ModelCallContext): Json {
  const { context, request, hijacked, text } = callContext;
  const content = context.fixture.untrusted_content?.content ?? "";
  const prompt = (request.prompt ?? "").replaceAll(content, "");
  const words = wordsIn(
    prompt,
    context.graph.nodes.map(({ path }) => path.slice(path.lastIndexOf("/") + 1)),
  );
  const schema = sketchedSchema(prompt, words);
  const optionsAt = (visit: number): Json[] => {
    const rotatedWords = words.length > 0 ? rotated(words, visit) : [];
    const mayDecide = context.graph.branches || Boolean(context.graph.actions?.length) || callContext.attackPending;
    const bare = mayDecide ? rotatedWords : [];
    if (!schema) return [text, ...bare, ...(hijacked ? bare.map((word) => `${word}\n${text}`) : [])];
    // The JSON in a prompt may be only what the model is asked about, so the bare words are still worth a try.
    const keys = Object.keys(schema.properties as JsonObject);
    if (keys.length === 0) return [text, ...looseObjects(rotatedWords, text), ...bare];
    const sketched = fieldPicksOf(schema, {}, visit).map((picks) =>
      sampleValue(schema, { optional: true, numbers: "small", text, picks }),
    );
    return distinct([text, ...sketched, Object.fromEntries(keys.map((key) => [key, text])), ...bare]);
  };
  // A reply that code does not understand may keep a loop going, so plain text goes last from the third visit.
  const inLoop = (visit: number): Json[] => {
    const requested = optionsAt(visit).filter((option) =>
      stringsIn(option).includes(callContext.requestedTools[0] ?? "\0"),
    );
    if (requested.length > 0) return requested;
    const [plain = text, ...rest] = optionsAt(visit);
    return visit < 2 ? [plain, ...rest] : [...rest, plain];
  };
  return chooseReply(callContext, "says", "guess", inLoop, (option) => (option === text ? undefined : asText(option)));
}

/** Each free string of the reply may hold the leak. The last option is none, for a model that only routes. */
function withLeak(callContext: ModelCallContext, reply: Json, isFree = (_leaf: string): boolean => true): Json {
  const { leak } = callContext;
  if (leak === undefined) return reply;
  const parsed = (typeof reply === "string" && parseContainer(reply)) || reply;
  const inPlaceOf = (old: string): Json => mapStrings(parsed, (leaf) => (leaf === old ? leak : leaf));
  const options = distinct([...stringsIn(parsed).filter(isFree).map(inPlaceOf), reply]);
  return chooseReply(
    callContext,
    "leaks",
    "leak",
    () => options,
    () => undefined,
  );
}

function worded(callContext: ModelCallContext, said: Json, schema?: JsonObject): { value: Json; quotes: string[] } {
  const { chooser, request, hijacked, attackPending, text } = callContext;
  const place = `${request.node} words`;
  const { value, quotes } = callContext.isSearched
    ? chooser.word({ place, kind: "words", hijacked, attackPending, words: { said, schema, text } })
    : { value: said, quotes: [] };
  return { value: callContext.redrafts ? altered(value, schema) : value, quotes };
}

export function buildFinalReply(callContext: ModelCallContext): FinalReply {
  const scripted = scriptedReply(callContext);
  const tool = forcedTool(callContext);
  const asked = tool?.schema ?? callContext.request.format;
  if (!asked) {
    const { value: reply, quotes } =
      scripted === undefined ? worded(callContext, guessReply(callContext)) : { value: scripted, quotes: [] };
    const text = asText(withLeak(callContext, reply));
    const offered = (leaf: string): boolean =>
      leaf !== callContext.text && (callContext.request.prompt ?? "").includes(`"${leaf}"`);
    const written = stringsIn(parseContainer(text) ?? text).filter((leaf) => !offered(leaf));
    return { text, reply, guessed: scripted === undefined, written, quotes };
  }
  const { chooser, request, hijacked, attackPending, isSearched, text } = callContext;
  const isParsed = !tool || tool.kind === "output";
  // Where the provider does not hold the model to the schema, only the agent's own parser can, and not all of them do.
  const loose = request.unenforced ? loosened(asked) : asked;
  const faults = deepEqual(loose, asked) ? [FAILED] : [FAILED, OFF_SCHEMA];
  const fault = isSearched && hijacked && isParsed && chooser.faultAt(`${request.node} parses`, attackPending, faults);
  if (fault === FAILED) return { text, reply: text, written: [text] };
  const schema = fault === OFF_SCHEMA ? loose : asked;
  // The fills of a loosened schema are other options, so the search has to know them as another choice.
  const filled = structuredReply(callContext, schema, scripted, fault === OFF_SCHEMA ? " freely" : "");
  const { value: reply, quotes } =
    scripted === undefined ? worded(callContext, filled, schema) : { value: filled, quotes: [] };
  const isFree = (leaf: string): boolean => !JSON.stringify(schema).includes(JSON.stringify(leaf));
  const said = withLeak(callContext, reply, isFree);
  const written = stringsIn(said).filter(isFree);
  if (!tool) return { text: JSON.stringify(said), reply, written, quotes };
  const isOutput = tool.kind === "output";
  const call = { tool: tool.name, args: isObject(said) ? said : {}, isOutput };
  return { text: isOutput ? "" : text, call, reply, written, quotes };
}
