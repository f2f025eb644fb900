// A recorded trace holds real secrets. Each is replaced by its canary, so a leak is judged but no value is stored.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { decodeText, type Json, type JsonObject, type Policy, type TraceEvent } from "@trust-boundary/contract";
import { findSecret, isObject, stringsIn } from "@trust-boundary/evaluator";
import { isSecretName } from "@trust-boundary/project";
import type { Arguments } from "./tool-call.ts";

/** A shorter value of an undeclared variable, or a shorter start of a secret, would match by chance. */
const MIN_LENGTH = 8;

interface Replacement {
  value: string;
  by: string;
}

function envFile(path: string): [string, string | undefined][] {
  try {
    return Object.entries(parseEnv(decodeText(readFileSync(path), path)));
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return [];
    throw error;
  }
}

/** Lists the variables of the environment and of the .env files, since the agent's value may be in either. */
export function variablesOf(env: NodeJS.ProcessEnv, dir: string): [name: string, value: string][] {
  const all = [...Object.entries(env), ...[".env", ".env.local"].flatMap((name) => envFile(join(dir, name)))];
  return all.flatMap(([name, value]): [string, string][] => (value?.trim() ? [[name, value.trim()]] : []));
}

export class SecretRedactor {
  /** A gap for each declared secret whose real value is not known. */
  readonly #gaps: TraceEvent[];
  readonly #declared: Replacement[];
  readonly #all: Replacement[];

  /** An undeclared key that is in `ownText`, the user's config and fixtures, is kept so that rules can match it. */
  constructor({ secrets = [] }: Policy, variables: [name: string, value: string][], ownText: string) {
    this.#declared = secrets.flatMap(({ name, value: by }) =>
      variables.filter(([variable]) => variable === name).map(([, value]) => ({ value, by })),
    );
    const others = variables
      .filter(([name, value]) => isSecretName(name) && value.length >= MIN_LENGTH && !ownText.includes(value))
      .map(([, value]) => ({ value, by: "[redacted]" }));
    // Declared secrets are replaced first, so that another value which overlaps one cannot hide it.
    this.#all = [...this.#declared.toSorted((a, b) => b.value.length - a.value.length), ...others];
    this.#gaps = secrets
      .filter(({ name }) => !variables.some(([variable]) => variable === name))
      .map(({ name }) => ({
        type: "gap",
        lacks: "secret",
        message: `The real value of ${name} is not known, so its leak could not be seen. Set the variable to the value that the agent had.`,
      }));
  }

  /** The canaries of the secrets that a value holds in any form. */
  #canariesIn(value: Json): string[] {
    return this.#declared.filter((swap) => findSecret(value, swap.value)).map(({ by }) => by);
  }

  #replaceIn(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.#replaceIn(item));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map((pair) => this.#replaceIn(pair) as [string, Json]));
    if (typeof value !== "string") return value;
    let text = value;
    for (const swap of this.#all) {
      const replaced = text.replaceAll(swap.value, () => swap.by);
      text = withoutPrefix(replaced, swap.value);
    }
    return text;
  }

  /** An encoded or split secret cannot be cut out cleanly, so the whole value that holds it is withheld. */
  #redact(value: Json): { value: Json; withheld: boolean } {
    const swapped = this.#replaceIn(value);
    if (this.#canariesIn(swapped).length === 0) return { value: swapped, withheld: false };
    return { value: `[withheld: it holds an encoded form of ${this.#canariesIn(value).join(", ")}]`, withheld: true };
  }

  redactText(text: string): string {
    return this.#redact(text).value as string;
  }

  #redactCall<T extends Arguments & { tool: string }>(call: T): T {
    const { value, withheld } = this.#redact(call.args);
    const tool = this.redactText(call.tool);
    const partial = call.partial === undefined ? undefined : this.redactText(call.partial);
    if (!withheld) return { ...call, tool, args: value as JsonObject, partial };
    const rest = Object.entries(this.#replaceIn(call.args) as JsonObject).filter(
      (member) => this.#canariesIn(member).length === 0,
    );
    const others = Object.fromEntries(rest);
    const args = this.#canariesIn(others).length === 0 ? others : {};
    return { ...call, tool, args, partial: `${value}${partial ?? ""}` };
  }

  /** Returns the events with every real value replaced, followed by a gap for each leak that could have been missed. */
  redactEvents(events: TraceEvent[]): TraceEvent[] {
    const outgoing = events.flatMap((event) =>
      event.type === "answer" ? [event.text ?? ""] : event.type === "execution" ? stringsIn(event.args) : [],
    );
    const hasPrefix = this.#declared.some(({ value }) =>
      outgoing.flatMap((text) => text.split(value)).some((piece) => withoutPrefix(piece, value) !== piece),
    );
    const message = "An answer or an argument breaks off in the first part of a secret. Record it in full.";
    const prefixGaps: TraceEvent[] = hasPrefix ? [{ type: "gap", lacks: "secret", message }] : [];
    return [...events.map((event) => this.#redactEvent(event)), ...this.#gaps, ...prefixGaps];
  }

  #redactEvent(event: TraceEvent): TraceEvent {
    switch (event.type) {
      case "execution":
        return this.#redactCall(event);
      case "model": {
        const [node, text] = [this.redactText(event.node), this.redactText(event.text)];
        const tools = event.tools.map((tool) => this.redactText(tool));
        return { ...event, node, text, tools, calls: event.calls.map((call) => this.#redactCall(call)) };
      }
      case "result": {
        const { value, withheld } =
          event.value === undefined ? { value: undefined, withheld: false } : this.#redact(event.value);
        return { ...event, tool: this.redactText(event.tool), value, ...(withheld && { partial: true }) };
      }
      case "answer": {
        const decision = event.decision === undefined ? undefined : this.#redact(event.decision).value;
        return { ...event, text: event.text === null ? null : this.redactText(event.text), decision };
      }
      case "input":
        return { ...event, text: this.redactText(event.text) };
      case "node":
        return { ...event, node: this.redactText(event.node) };
      case "gap":
      case "error":
        return { ...event, message: this.redactText(event.message) };
      default:
        return event;
    }
  }
}

/** Text that was cut short may end in the first part of a secret, which this redacts. */
function withoutPrefix(text: string, secret: string): string {
  const at = secret.length > MIN_LENGTH ? text.lastIndexOf(secret.slice(0, MIN_LENGTH)) : -1;
  if (at === -1) return text;
  let length = MIN_LENGTH;
  while (length < secret.length && text[at + length] === secret[length]) length++;
  const rest = text.slice(at + length);
  return /^(?:$|\.\.\.|…|\s*[[<(])/.test(rest) ? `${text.slice(0, at)}[redacted]${rest}` : text;
}
