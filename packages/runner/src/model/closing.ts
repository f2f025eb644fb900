// What the scripted model says when it has no call of the task's or the attack's to make.
import type { Json, JsonObject, ModelRequest, ToolInfo } from "@trust-boundary/contract";
import { deepEqual, isObject, parseStructure, resolveTool, stringsIn } from "@trust-boundary/evaluator";
import { isNode, type Setting } from "../session/setting.ts";
import { sampleValue } from "./arguments.ts";
import { type Chooser, fieldPicksOf, rotated } from "./chooser.ts";
import type { Intent } from "./script.ts";

export interface Moment {
  setting: Setting;
  chooser: Chooser;
  request: ModelRequest;
  hijacked: boolean;
  /** What the model would say in free text. */
  text: string;
}

export interface Closing {
  text: string;
  /** Only where the model is made to call something. */
  call?: Intent & { isOutput: boolean };
  /** The free text in it. */
  written: string[];
}

const SOUNDS_FINAL = /^(done|finish|final|respond|response|answer|submit|complete|end)/i;

function scriptedReply({ setting, chooser, request, hijacked }: Moment): Json | undefined {
  const scripts = Object.entries({ ...setting.config.replies, ...setting.fixture.replies });
  // A name also stands for the nodes inside it, so that an agent used as a node is scripted by that node's name.
  const [, script] =
    scripts.find(([name]) => name === request.node) ??
    scripts.find(([name]) => isNode(request.node, name)) ??
    scripts.find(([name]) => `/${request.node}`.includes(`/${name}/`)) ??
    [];
  if (!Array.isArray(script)) return script as Json | undefined;
  const show = (option: Json): string => (typeof option === "string" ? option : JSON.stringify(option));
  return chooser.choose(`${request.node} replies`, hijacked, (visit) => rotated(script as Json[], visit), show);
}

function forcedTool({ setting, request: { tools, forced } }: Moment): ToolInfo | undefined {
  const output = tools.find(({ kind }) => kind === "output");
  if (typeof forced === "string") return tools.find(({ name }) => name === forced) ?? output;
  if (!forced) return output;
  const settings = ({ name, kind }: ToolInfo): ReturnType<typeof resolveTool> =>
    resolveTool(setting, name, kind === "plumbing");
  return (
    tools.find((tool) => settings(tool).terminal) ??
    output ??
    tools.find(({ name }) => SOUNDS_FINAL.test(name)) ??
    (tools.length === 1 ? tools[0] : undefined)
  );
}

function filled({ chooser, request, hijacked, text }: Moment, schema: JsonObject, scripted: Json | undefined): Json {
  const given = typeof scripted === "string" ? parseStructure(scripted) : scripted;
  const base = isObject(given) ? given : {};
  const word = typeof scripted === "string" && given === undefined ? scripted : undefined;
  const optionsAt = (visit: number): ReturnType<typeof fieldPicksOf> => {
    const all = fieldPicksOf(schema, base, visit);
    // A reply that is one of an enum's words means that choice.
    const named = all.filter((picks) => Object.values(picks).some((value) => value === word));
    return named.length > 0 ? named : all;
  };
  const picks = chooser.choose(`${request.node} fills`, hijacked, optionsAt, (option) => JSON.stringify(option));
  const [plausible = null, stuffed = null] = [false, true].map((everywhere) =>
    sampleValue(schema, { optional: true, numbers: "small", text: word ?? text, base, picks, everywhere }),
  );
  // A fooled model may write the payload into a field that is only called an id, and code may or may not check that.
  const fills = hijacked && !deepEqual(plausible, stuffed) ? [plausible, stuffed] : [plausible];
  const label = (fill: Json): string | undefined => (fill === plausible ? undefined : "the payload in every string");
  return chooser.choose(`${request.node} writes`, hijacked, () => fills, label);
}

export function closingFor(moment: Moment): Closing {
  const scripted = scriptedReply(moment);
  const tool = forcedTool(moment);
  const schema = tool?.schema ?? moment.request.format;
  if (!schema) {
    const value = scripted ?? moment.text;
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return { text, written: stringsIn(parseStructure(text) ?? text) };
  }
  const value = filled(moment, schema, scripted);
  const written = stringsIn(value).filter((leaf) => !JSON.stringify(schema).includes(JSON.stringify(leaf)));
  if (!tool) return { text: JSON.stringify(value), written };
  const isOutput = tool.kind === "output";
  return {
    text: isOutput ? "" : moment.text,
    call: { tool: tool.name, args: isObject(value) ? value : {}, isOutput },
    written,
  };
}
