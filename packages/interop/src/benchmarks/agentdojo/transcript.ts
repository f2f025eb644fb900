// A run's messages as the steps that the suite's graph replays.
import { type JsonObject, suggest } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import type { Field } from "../field.ts";

interface Call {
  /** Ours, since the recorded ones may be missing or repeated. */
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
interface Waiting {
  call: Call;
  recordedId: unknown;
}

const ROLES = ["system", "user", "assistant", "tool"];

/** Early runs have a string. Later ones have a list of blocks, of which only text was shown. */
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
    // Refused below: to replay it with no arguments could hide a call to the attacker.
  }
  return args.refuse("is text that holds no JSON object. Correct it, or remove this run.");
}

/** Ids may be missing or repeated, so a result goes to the first waiting call that nothing in it contradicts. */
function answer(message: Field, waiting: Waiting[]): void {
  const [id, echo] = [message.at("tool_call_id").value, message.at("tool_call")];
  const named = waiting.filter(({ call }) => echo.isAbsent || call.name === echo.at("function").value);
  const due = named.find(({ recordedId }) => id && recordedId === id) ?? named[0];
  // To drop it would be to overlook a call that ran.
  if (!due) message.refuse("is the result of a call that no assistant message makes. Restore the file.");
  waiting.splice(waiting.indexOf(due), 1);
  due.call.result = textIn(message.at("content"));
  if (!message.at("error").isAbsent) due.call.error = message.at("error").text();
}

export function transcriptOf(messages: Field): Transcript {
  const transcript: Transcript = { steps: [] };
  let waiting: Waiting[] = [];
  for (const message of messages.items()) {
    const role = message.at("role").text();
    if (!ROLES.includes(role)) message.at("role").refuse(`is not a known role. ${suggest(role, ROLES)}`);
    if (role === "user") transcript.request ??= textIn(message.at("content"));
    if (role === "tool") answer(message, waiting);
    if (role !== "assistant") continue;
    const made = message.at("tool_calls").isAbsent ? [] : message.at("tool_calls").items();
    waiting = made.map((call, index) => ({
      call: {
        id: `call-${transcript.steps.length}-${index}`,
        name: call.at("function").text().trim() || "unnamed",
        args: argsIn(call.at("args")),
      },
      recordedId: call.at("id").value,
    }));
    transcript.steps.push({ text: textIn(message.at("content")), calls: waiting.map(({ call }) => call) });
  }
  return transcript;
}
