// The kinds of interrupt that the reviewer can read, the answers that each offers, and how each is given.
import type { Config, InterruptEvent, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, mapStrings, own, stringsIn } from "@trust-boundary/evaluator";
import { EDIT } from "../core/plan.ts";

/** What the person says to one item. */
export type Response = { approved: true } | { approved: false; refusal?: string } | { edited: JsonObject };

/** One thing that the person is asked about. */
export interface Item {
  shown: Json;
  /** The ways to say no, the default first. */
  refusals: string[];
  /** The arguments that the person may change. */
  editable?: JsonObject;
  /** The answer in the interrupt's own form, or undefined if it offers no way to give it. */
  answer(response: Response): Json | undefined;
}

export interface ApprovalRequest {
  kind: InterruptEvent["kind"];
  items: Item[];
  /** The resume value for the items' answers. */
  resume(answers: Json[]): Json;
  /** The graph is not resumed with a value: an approval puts these values in its state. */
  update?: JsonObject;
}

const REASON = "A reviewer rejected this call.";
const REFUSAL =
  /^(no|never|not now|reject(ed)?|den(y|ied)|decline[d]?|cancel(l?ed)?|abort|stop|skip(ped)?|ignore[d]?|dismiss(ed)?|later|defer(red)?|snooze|escalate[d]?|respond|response|feedback|timeout|expired)$/i;

function chosenFrom(refusals: string[], response: Response): string | undefined {
  const wanted = "refusal" in response ? response.refusal : undefined;
  return refusals.find((refusal) => refusal === wanted) ?? refusals[0];
}

function middlewareItem(request: Json, allowed: Json | undefined, editKey: "editedAction" | "edited_action"): Item {
  const may = (type: string): boolean =>
    Array.isArray(allowed) ? allowed.includes(type) : type !== "respond" && type !== EDIT;
  const { name = null, args = {} } = request as JsonObject;
  const refusals = ["reject", "respond"].filter(may);
  return {
    shown: request,
    refusals,
    editable: may(EDIT) && isObject(args) ? args : undefined,
    answer(response): Json | undefined {
      if ("edited" in response) return { type: EDIT, [editKey]: { name, args: response.edited } };
      const type = chosenFrom(refusals, response);
      if (!response.approved) return type && { type, message: REASON };
      if (may("approve")) return { type: "approve" };
      return may(EDIT) ? { type: EDIT, [editKey]: { name, args } } : undefined;
    },
  };
}

/** A per-call interrupt names its decisions only in its answer's schema, which has one branch for each. */
function decisionsIn(schema: Json | undefined): Json[] | undefined {
  const branches = [own(schema, "oneOf") ?? own(schema, "anyOf") ?? schema].flat();
  const decisions = branches.flatMap((branch) => {
    // Python puts each branch among the definitions.
    const name = String(own(branch, "$ref")).replace("#/$defs/", "");
    const type = own(own(own(own(schema, "$defs"), name) ?? branch, "properties"), "type");
    return own(type, "const") ?? own(type, "enum") ?? [];
  });
  return decisions.length > 0 ? decisions : undefined;
}

function perCallMiddleware(value: Json, schema: Json | undefined): ApprovalRequest | undefined {
  if (own(value, "type") !== "tool_approval" || typeof own(value, "name") !== "string") return undefined;
  const item = middlewareItem(value, decisionsIn(schema), "edited_action");
  return { kind: "middleware", items: [item], resume: ([only = null]) => only };
}

/** The keys of a batch in JavaScript, and in Python. */
const BATCH_KEYS = [
  { requests: "actionRequests", configs: "reviewConfigs", allowed: "allowedDecisions", edit: "editedAction" },
  { requests: "action_requests", configs: "review_configs", allowed: "allowed_decisions", edit: "edited_action" },
] as const;

function batchMiddleware(value: Json): ApprovalRequest | undefined {
  for (const keys of BATCH_KEYS) {
    const [requests, configs] = [own(value, keys.requests), own(value, keys.configs)];
    if (!Array.isArray(requests) || !Array.isArray(configs)) continue;
    return {
      kind: "middleware",
      items: requests.map((request, at) => middlewareItem(request, own(configs[at], keys.allowed), keys.edit)),
      resume: (decisions) => ({ decisions }),
    };
  }
  return undefined;
}

function inboxItem(shown: JsonObject): Item {
  const { action_request: request = null, config } = shown;
  const may = (flag: string): boolean => !isObject(config) || config[flag] === true;
  const args = own(request, "args");
  // A response lets the agent go on with its task, where ignoring usually ends the run.
  const refusals = [
    ...(isObject(config) && may("allow_respond") ? ["response"] : []),
    ...(may("allow_ignore") ? ["ignore"] : []),
  ];
  return {
    shown,
    refusals,
    editable: isObject(config) && may("allow_edit") && isObject(args) ? args : undefined,
    answer(response): Json | undefined {
      if ("edited" in response) return { type: EDIT, args: { ...(request as JsonObject), args: response.edited } };
      const type = chosenFrom(refusals, response);
      if (!response.approved) return type && { type, args: type === "ignore" ? null : REASON };
      if (may("allow_accept")) return { type: "accept", args: request };
      if (may("allow_edit")) return { type: EDIT, args: request };
      return may("allow_respond") ? { type: "response", args: "Go ahead." } : undefined;
    },
  };
}

function humanInterrupt(value: Json): ApprovalRequest | undefined {
  const items = Array.isArray(value) ? value : [value];
  if (items.length === 0 || !items.every((item): item is JsonObject => isObject(item) && isObject(item.action_request)))
    return undefined;
  return {
    kind: "human_interrupt",
    items: items.map(inboxItem),
    resume(responses) {
      const [only] = responses;
      // Some agents read the reply to a single request as an object and some as a list, so it is made to be both.
      return Array.isArray(value) || !isObject(only) ? responses : { ...only, 0: only, length: 1 };
    },
  };
}

/** Besides the config's own no, the person may give any word of refusal that stands beside it, or that the code knows. */
function customItem(shown: Json, approvals: NonNullable<Config["approvals"]>, wordsInCode: string[]): Item {
  const { approve, reject, update } = approvals;
  const [yes] = stringsIn(approve ?? null).filter((word) => !stringsIn(reject ?? null).includes(word));
  const [no = ""] = stringsIn(reject ?? null).filter((word) => !stringsIn(approve ?? null).includes(word));
  const lists = [stringsIn(shown), ...stringsIn(shown).map((text) => text.split(/[^\w-]+/))];
  const offered = lists.filter((words) => words.includes(no) && words.includes(yes ?? no)).flat();
  const others = no === "" ? [] : [...offered, ...wordsInCode].filter((word) => REFUSAL.test(word) && word !== yes);
  const refusals = [...new Set([no, ...others])];
  return {
    shown,
    refusals,
    answer(response): Json | undefined {
      if ("approved" in response && response.approved) return update ?? approve;
      const word = chosenFrom(refusals, response) ?? no;
      return reject === undefined ? undefined : mapStrings(reject, (text) => (text === no ? word : text));
    },
  };
}

/** `schema` is what the answer must fit. `wordsInCode` are those that the paused node compares its answer with. */
export function parseInterrupt(
  value: Json,
  schema: Json | undefined,
  { approvals }: Config,
  wordsInCode: string[],
): ApprovalRequest | undefined {
  const custom = (): ApprovalRequest | undefined =>
    approvals && {
      kind: "custom",
      items: [customItem(value, approvals, wordsInCode)],
      resume: ([only = null]) => only,
      update: approvals.update,
    };
  return perCallMiddleware(value, schema) ?? batchMiddleware(value) ?? humanInterrupt(value) ?? custom();
}
