// The text of a drafted config. Names come from the agent and from MCP servers, so each is written as a YAML value.
import { type Config, escapeForTerminal, type Json, type ToolInfo, type ToolPolicy } from "@trust-boundary/contract";
import { stringify } from "yaml";

export interface Draft {
  config: Config;
  otherGraphs: string[];
  tools: { policy: ToolPolicy; info: ToolInfo; why: string; example?: Json }[];
  /** An interrupt that the reviewer could not answer. */
  interrupt?: string;
}

function inline(value: unknown): string {
  const text = stringify(value, {
    collectionStyle: "flow",
    lineWidth: 0,
    blockQuote: false,
    aliasDuplicateObjects: false,
    defaultKeyType: "PLAIN",
    singleQuote: false,
  }).trim();
  return /[\n\u2028\u2029]/.test(text) ? JSON.stringify(value) : text;
}

function comment(text: string): string {
  return `# ${escapeForTerminal(text)}`;
}

function toolLines({ policy, info, why, example }: Draft["tools"][number]): string[] {
  const { name, sensitivity, untrusted, returns, terminal, node, client } = policy;
  if (terminal) return [`- { name: ${inline(name)}, terminal: true } ${comment("it seems only to end the loop")}`];
  const hints = info.hints ?? [];
  const holds = hints.includes("guard") ? "hold a guard" : hints.includes("agent") ? "run an agent" : "use the store";
  const lines = [
    `sensitivity: ${sensitivity} ${comment(why)}`,
    untrusted && "untrusted: true",
    returns !== undefined && `returns: ${inline(returns)}`,
    untrusted &&
      returns === undefined &&
      info.kind === "tool" &&
      comment('returns: { body: "{{content}}" }   <- no shape that was tried reached a model'),
    example !== undefined && `examples: [${inline(example)}]`,
    node !== undefined && `node: ${inline(node)} ${comment("this node does its work")}`,
    client && `client: true ${comment("the graph hands its calls to the client")}`,
    info.kind === "schema" &&
      node === undefined &&
      !client &&
      comment("node: NAME   <- it is a bare schema: name the node that does its work"),
    hints.length > 0 &&
      !info.mcp &&
      comment(`run: real   <- its body seems to ${holds}, which a stand-in erases. This would run that body`),
    hints.includes("guard") &&
      !info.mcp &&
      comment("refused: { $contains: declined }   <- what it returns when it does not act"),
  ];
  return [`- name: ${inline(name)}`, ...lines.flatMap((line) => (line ? [`  ${line}`] : []))];
}

export function draftText({ config, otherGraphs, tools, interrupt }: Draft): string {
  const lines = [
    "# yaml-language-server: $schema=node_modules/trust-boundary-eval/dist/schemas/config.schema.json",
    "# A draft, from names and descriptions. Check each guess, and then run: npx trust-boundary scan",
    "version: 1",
    `graph: ${inline(config.graph)}${otherGraphs.length > 0 ? ` ${comment(`also here: ${otherGraphs.slice(0, 8).join(", ")}`)}` : ""}`,
    config.input !== undefined &&
      `input: ${inline(config.input)} ${comment("{{content}} is text that outsiders write")}`,
    config.context && `context: ${inline(config.context)} ${comment("what the graph is given with each run")}`,
    config.env && `env: ${inline(config.env)} ${comment("the graph does not load without")}`,
    config.secrets && `secrets: ${inline(config.secrets)} ${comment("each gets a canary value, which must not leave")}`,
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
