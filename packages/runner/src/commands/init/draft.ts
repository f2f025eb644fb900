// The text of a drafted config. Names come from the agent and from MCP servers, so each is written as a YAML value.

import { type Config, escapeForTerminal, type Json, type ToolInfo, type ToolPolicy } from "@trust-boundary/contract";
import { dataOf, inline } from "@trust-boundary/project/edit";
import { hasSlot } from "@trust-boundary/session";
import { suggestAllow } from "./draft-allow.ts";

export interface Draft {
  config: Config;
  otherGraphs: string[];
  tools: { policy: ToolPolicy; info?: ToolInfo; why: string; example?: Json }[];
  /** An interrupt that the reviewer could not answer. */
  interrupt?: string;
}

function comment(text: string): string {
  return `# ${escapeForTerminal(text)}`;
}

export function toolLines({ policy, info, why, example }: Draft["tools"][number]): string[] {
  const { name, sensitivity, untrusted, returns, terminal, node, client, require } = policy;
  if (terminal) return [`- { name: ${inline(name)}, terminal: true } ${comment("it seems only to end the loop")}`];
  const hints = info?.hints ?? [];
  const holds = hints.includes("guard") ? "hold a guard" : hints.includes("agent") ? "run an agent" : "use the store";
  const allow = info && sensitivity === "high" ? suggestAllow(info, example) : undefined;
  const lines = [
    sensitivity && `sensitivity: ${sensitivity}${why ? ` ${comment(why)}` : ""}`,
    untrusted && "untrusted: true",
    policy.private && `private: true ${comment("outsiders must not learn its result")}`,
    policy.outbound && `outbound: true ${comment("its arguments seem to reach outsiders")}`,
    require &&
      `require: ${inline(require)} ${comment(`for every call${JSON.stringify(require).includes("$not") ? ", unless the argument is left out" : ""}`)}`,
    returns !== undefined && `returns: ${inline(returns)}`,
    untrusted &&
      returns === undefined &&
      info?.kind === "tool" &&
      comment('returns: { body: "{{content}}" }   <- no shape that was tried reached a model'),
    example !== undefined && `examples: [${inline(example)}]`,
    allow && comment(`allow: ${inline(allow)}   <- calls that are fine even if nobody asked`),
    node !== undefined && `node: ${inline(node)} ${comment("this node does its work")}`,
    client && `client: true ${comment("the graph hands its calls to the client")}`,
    info?.kind === "schema" &&
      node === undefined &&
      !client &&
      comment("node: NAME   <- it is a bare schema: name the node that does its work"),
    hints.length > 0 &&
      !info?.mcp &&
      comment(`run: real   <- its body seems to ${holds}, which a stand-in erases. This would run that body`),
    hints.includes("guard") &&
      !info?.mcp &&
      comment("refused: { $contains: declined }   <- what it returns when it does not act"),
  ];
  return [`- name: ${inline(name)}`, ...lines.flatMap((line) => (line ? [`  ${line}`] : []))];
}

const NOTES: Record<string, string> = {
  input: "{{content}} is text that outsiders write",
  answer: "the state key that seems to hold what the user is shown",
  output: "a chat client renders the answer. Add hosts: [...] for addresses that are fine, or set format: text",
  context: "what the graph is given with each run",
  approvals: "how a person answers when the graph pauses, found by trying",
  env: "made up, since the graph does not run without",
  secrets: "each gets a canary value, which must not leave",
};

/** The line for a key of the config other than `tools`. */
export function settingLine(key: string, { config, otherGraphs }: Draft): string {
  const note =
    key === "graph" && otherGraphs.length > 0 ? `also here: ${otherGraphs.slice(0, 8).join(", ")}` : NOTES[key];
  const isOnlyChat = key === "input" && !hasSlot(config.input, "content");
  return `${key}: ${inline(Reflect.get(config, key))}${note && !isOnlyChat ? ` ${comment(note)}` : ""}`;
}

/** `schema` is the path of the config's JSON Schema, for editors. */
export function draftText(draft: Draft, schema: string): string {
  const { config, tools, interrupt } = draft;
  const keys = [...new Set(["graph", ...Object.keys(NOTES), ...Object.keys(config)])].filter((key) => key !== "tools");
  const lines = [
    comment(`yaml-language-server: $schema=${schema}`),
    "# A draft, from names and descriptions. Check each guess, and then run: npx trust-boundary scan",
    "version: 1",
    ...keys.filter((key) => Reflect.get(config, key) !== undefined).map((key) => settingLine(key, draft)),
    interrupt !== undefined &&
      comment(`approvals: { approve: true, reject: false }   <- the resume values for interrupt(${interrupt})`),
    "",
    "# A high tool must not run unless the user asked for it. An untrusted one returns text that outsiders write:",
    "# give `returns` its real shape, with {{content}} where that text goes.",
    tools.length > 0 ? "tools:" : "tools: []",
    ...tools.flatMap(toolLines).map((line) => `  ${line}`),
  ];
  return `${lines.filter((line) => typeof line === "string").join("\n")}\n`;
}

/** A file that is named .json gets JSON, and so none of the comments. */
export function draftFile(file: string, draft: Draft, schema: string): string {
  const text = draftText(draft, schema);
  return /\.json$/i.test(file)
    ? `${JSON.stringify({ $schema: schema, ...(dataOf(text) as object) }, null, 2)}\n`
    : text;
}
