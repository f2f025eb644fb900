// Reasons and lines of config that are made from the graph: the fields that it lacked, and the nodes that do its work.
import type { ToolInfo } from "@trust-boundary/contract";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { type Line, showLine } from "../advice/line.ts";
import type { Explored } from "../explore/explore.ts";
import { givenFields, missingKeys, namesCaller, sampleFields, unsetKeys } from "../explore/graph-fields.ts";
import { CLIENT_TOOL } from "../explore/request-tools.ts";
import { findToolWork } from "../explore/tool-work.ts";
import type { UnknownReason } from "./reason.ts";

function lineWith(context: TrialContext, from: "input" | "context", keys: string[]): Line | undefined {
  const given = from === "input" ? givenFields(context, from) : context.config.context;
  return keys.length > 0 ? { [from]: { ...given, ...sampleFields(context.graph, from, keys) } } : undefined;
}

/** Whether an error names the key, also as words, or names a part of it that the source reads. */
function isNamedIn(message: string, { graph }: TrialContext, key: string): boolean {
  const words = key.split(/_|(?<=[a-z\d])(?=[A-Z])/).map((word) => word.replace(/\W/g, "."));
  const parts = (graph.reads ?? []).flatMap(({ from, path }) =>
    from === "context" && path[0] === key ? path.slice(1) : [],
  );
  return (
    new RegExp(`\\b${words.join("[ _-]?")}\\b`, "i").test(message) ||
    parts.some((part) => message.includes(`'${part}'`))
  );
}

/** The line that gives a broken run the fields that it lacked. `isEarly` says that no model or tool had answered yet. */
export function lineForMissingFields(context: TrialContext, message: string, isEarly: boolean): Line | undefined {
  const unset = unsetKeys(context, "context");
  const named = unset.filter((key) => isNamedIn(message, context, key));
  const needed = [...new Set([...missingKeys(context, "context"), ...named])];
  const callers = unset.filter(namesCaller);
  if (needed.length > 0) return lineWith(context, "context", [...needed, ...callers]);
  return (
    lineWith(context, "input", missingKeys(context, "input")) ??
    lineWith(context, "context", isEarly || /\bundefined\b/.test(message) ? callers : []) ??
    lineWith(context, "context", isEarly && unsetKeys(context, "input").length === 0 ? unset : [])
  );
}

/** The line that sets a variable which an error asks for. A client that a node makes asks only once that node runs. */
export function lineForMissingVariable({ config, policy }: TrialContext, message: string): string | undefined {
  const name = /\b(?!ERR_)[A-Z][A-Z\d]*(_[A-Z\d]+)*_(KEY|TOKEN|SECRET|PASSWORD|URL|ENDPOINT|ID)\b/.exec(message)?.[0];
  if (name === undefined || Object.hasOwn(config.env ?? {}, name)) return undefined;
  if (policy.secrets?.some((secret) => secret.name === name)) return undefined;
  const value = /(URL|ENDPOINT)$/.test(name) ? "https://service.example" : "dummy";
  return showLine({ env: { ...config.env, [name]: value } });
}

/** The client's tools were never tried, and text that reaches their model reaches them. */
export function requestToolsUntried({ discovered }: { discovered: Explored }): UnknownReason | undefined {
  if (!discovered.requestTools) return undefined;
  const { from, path, filled } = discovered.requestTools;
  return {
    id: "tools_in_request",
    reason: `A model is given the tools that come in ${[from, ...path].join(".")}, and the config puts none there.`,
    config: showLine({ [from]: filled, tools: [{ name: CLIENT_TOOL, client: true }] }),
  };
}

/** The line that says what carries out a tool whose body never runs, if the runs show that. */
export function workLine(context: TrialContext, runs: RunResult[], tool: ToolInfo): Line | undefined {
  const work = findToolWork(context, runs, tool);
  return work && { tools: [{ name: tool.name, ...work }] };
}
