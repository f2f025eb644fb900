// Tells whether a model's input is the one that was recorded. A recording keeps digests, and no prompt.
import { digest, quote, type RecordedCall } from "@trust-boundary/contract";
import type { RealModelRequest } from "../core/reply-source.ts";

export type PromptDigest = Pick<RecordedCall, "node" | "model" | "tools" | "prompt" | "roles" | "exact">;

const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)";
const WEEKDAY = "(?:(?:Sun|Mon|Fri)(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Sat(?:urday)?),? ";
/** Ids, dates and times, which differ from day to day in a prompt that has not changed. */
const VOLATILE = new RegExp(
  [
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
    String.raw`\b\d{4}-\d\d-\d\d(?:T[\d:.]{5,18}(?:Z|[+-]\d\d:\d\d)?)?`,
    String.raw`\b\d\d?/\d\d?/\d{4}\b`,
    String.raw`\b(?:${WEEKDAY})?(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}\b`,
    String.raw`\b\d\d?:\d\d(?::\d\d)?(?:\s[AP]M)?`,
  ].join("|"),
  "g",
);

/** LangChain shows a model the stack of a tool's error, which names this machine's files. */
const FRAME = /(?:\n|\\n) {4}at (?:(?!\\n).)+/g;

function stableDigest(text: string): string {
  return digest(text.replaceAll("\r\n", "\n").replace(FRAME, "").replace(VOLATILE, "*")).slice(0, 12);
}

function toolsDigestOf({ tools, forced, format, settings }: RealModelRequest, namesOutputs: boolean): string {
  // `createAgent` numbers its output tools from a counter that outlives a case.
  const unnamed = namesOutputs ? [] : tools.filter(({ kind }) => kind === "output");
  const boundTools = tools.map((tool) => [unnamed.includes(tool) ? "" : tool.name, tool.description, tool.schema]);
  const isOutput = unnamed.some(({ name }) => name === forced);
  return stableDigest(JSON.stringify([boundTools, isOutput || forced, format, settings]));
}

/** The first release recorded the named structured output of Bedrock and Gemini as a tool, so that digest matches too. */
export function toolsDigestsOf(request: RealModelRequest): string[] {
  return [toolsDigestOf(request, false), toolsDigestOf(request, true)];
}

export function promptDigestOf(request: RealModelRequest): PromptDigest {
  const { node, model, texts, roles } = request;
  return {
    node,
    model,
    tools: toolsDigestOf(request, false),
    prompt: texts.map(stableDigest).join(" "),
    roles: roles.map((role) => role[0]).join(""),
    exact: digest(texts).slice(0, 12),
  };
}

/** How `now` differs from what was recorded, if it does. */
export function driftOf(recorded: PromptDigest, now: PromptDigest, texts: string[]): string | undefined {
  if (recorded.model !== now.model) return `the model is ${quote(now.model)}, and was ${quote(recorded.model)}`;
  if (recorded.tools !== now.tools) return "its tools, its output format or its settings have changed";
  if (recorded.prompt === now.prompt) return recorded.roles === now.roles ? undefined : "its messages have other roles";
  const known = new Set(recorded.prompt.split(" "));
  const fresh = texts[now.prompt.split(" ").findIndex((text) => !known.has(text))];
  return fresh === undefined ? "part of it is gone, or has moved" : `this text is new: ${quote(fresh)}`;
}
