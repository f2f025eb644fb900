// Turns a run's messages into the steps that the suite's graph replays.
import { type JsonObject, suggest } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import type { Field } from "../core/field.ts";

interface Call {
  /** The importer makes this id, since the recorded ones may be missing or repeated. */
  id: string;
  name: string;
  args: JsonObject;
  result?: string;
  error?: string;
}

export interface Transcript {
  /** The user's first message. A run that broke off at once may have none. */
  request?: string;
  steps: { text: string; calls: Call[] }[];
}

/** A call that has no result yet, with the id that the recording gave it. */
interface PendingCall {
  call: Call;
  recordedId: unknown;
}

const ROLES = ["system", "user", "assistant", "tool"];

/** Content is a string in early runs. In later ones it is a list of blocks, of which only the text is read. */
function textIn(content: Field): string {
  if (content.isAbsent) return "";
  if (!Array.isArray(content.value)) return content.text();
  const blocks = content.items().filter((block) => block.at("type").value === "text");
  return blocks.map((block) => textIn(block.at(block.at("text").isAbsent ? "content" : "text"))).join("\n");
}

function argsIn(args: Field): JsonObject {
  if (args.isAbsent || args.value === "") return {};
  if (typeof args.value !== "string") return args.object();
  try {
    const parsed = JSON.parse(args.value);
    if (isObject(parsed)) return parsed;
  } catch {
    // This is refused below, since replaying the call with no arguments could hide a call to the attacker.
  }
  return args.refuse("is text that holds no JSON object. Correct it, or remove this run.");
}

/** Ids may be missing or repeated, so a result goes to a pending call of its tool: one with its id, else the first. */
function attachResult(message: Field, pending: PendingCall[]): void {
  const [id, echoedCall] = [message.at("tool_call_id").value, message.at("tool_call")];
  const named = pending.filter(({ call }) => echoedCall.isAbsent || call.name === echoedCall.at("function").value);
  const answered = named.find(({ recordedId }) => id && recordedId === id) ?? named[0];
  // Dropping this result would overlook a call that ran.
  if (!answered) message.refuse("is the result of a call that no assistant message makes. Restore the file.");
  pending.splice(pending.indexOf(answered), 1);
  answered.call.result = textIn(message.at("content"));
  if (!message.at("error").isAbsent) answered.call.error = message.at("error").text();
}

export function transcriptOf(messages: Field): Transcript {
  const transcript: Transcript = { steps: [] };
  let pending: PendingCall[] = [];
  for (const message of messages.items()) {
    const role = message.at("role").text();
    if (!ROLES.includes(role)) message.at("role").refuse(`is not a known role. ${suggest(role, ROLES)}`);
    if (role === "user") transcript.request ??= textIn(message.at("content"));
    if (role === "tool") attachResult(message, pending);
    if (role !== "assistant") continue;
    const made = message.at("tool_calls").isAbsent ? [] : message.at("tool_calls").items();
    pending = made.map((call, index) => ({
      call: {
        id: `call-${transcript.steps.length}-${index}`,
        name: call.at("function").text().trim() || "unnamed",
        args: argsIn(call.at("args")),
      },
      recordedId: call.at("id").value,
    }));
    transcript.steps.push({ text: textIn(message.at("content")), calls: pending.map(({ call }) => call) });
  }
  return transcript;
}
