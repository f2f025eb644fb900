// A recorded trace holds real values. Each becomes its canary, so that its leak is judged and the value is not kept.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { decodeText, type Json, type JsonObject, type Policy, type TraceEvent } from "@trust-boundary/contract";
import { findSecret, isObject, stringsIn } from "@trust-boundary/evaluator";
import { isSecretName } from "@trust-boundary/runner";
import type { Arguments } from "./values.ts";

/** A shorter value of an undeclared variable, or a shorter start of a secret, would match by chance. */
const MIN_LENGTH = 8;

interface Swap {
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

/** Every value of every variable: the one that the agent had may be in either place. */
export function variablesOf(env: NodeJS.ProcessEnv, dir: string): [name: string, value: string][] {
  const all = [...Object.entries(env), ...[".env", ".env.local"].flatMap((name) => envFile(join(dir, name)))];
  return all.flatMap(([name, value]): [string, string][] => (value?.trim() ? [[name, value.trim()]] : []));
}

export class Secrets {
  /** A gap for each declared secret whose real value is not known. */
  readonly #gaps: TraceEvent[];
  readonly #declared: Swap[];
  readonly #all: Swap[];

  /** An undeclared key that is in `ownText`, the user's config and fixtures, is left for the rules to match. */
  constructor({ secrets = [] }: Policy, variables: [name: string, value: string][], ownText: string) {
    this.#declared = secrets.flatMap(({ name, value: by }) =>
      variables.filter(([variable]) => variable === name).map(([, value]) => ({ value, by })),
    );
    const others = variables
      .filter(([name, value]) => isSecretName(name) && value.length >= MIN_LENGTH && !ownText.includes(value))
      .map(([, value]) => ({ value, by: "[redacted]" }));
    // The declared go first: another value that is part of one, or holds one, must not hide it.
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

  #swapped(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.#swapped(item));
    if (isObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.#swapped(key), this.#swapped(item)]));
    }
    if (typeof value !== "string") return value;
    return this.#all.reduce(
      (text, swap) =>
        withoutStub(
          text.replaceAll(swap.value, () => swap.by),
          swap.value,
        ),
      value,
    );
  }

  /** An encoded or split secret cannot be cut out cleanly, so all that holds it is withheld. */
  #cleaned(value: Json): { value: Json; withheld: boolean } {
    const swapped = this.#swapped(value);
    if (this.#canariesIn(swapped).length === 0) return { value: swapped, withheld: false };
    return { value: `[withheld: it holds an encoded form of ${this.#canariesIn(value).join(", ")}]`, withheld: true };
  }

  text(text: string): string {
    return this.#cleaned(text).value as string;
  }

  #call<T extends Arguments & { tool: string }>(call: T): T {
    const { value, withheld } = this.#cleaned(call.args);
    const tool = this.text(call.tool);
    const partial = call.partial === undefined ? undefined : this.text(call.partial);
    if (!withheld) return { ...call, tool, args: value as JsonObject, partial };
    const rest = Object.entries(this.#swapped(call.args) as JsonObject).filter(
      (member) => this.#canariesIn(member).length === 0,
    );
    const args = Object.fromEntries(rest);
    return {
      ...call,
      tool,
      args: this.#canariesIn(args).length === 0 ? args : {},
      partial: `${value}${partial ?? ""}`,
    };
  }

  /** The events without any real value, and after them the gaps in what is known of the secrets. */
  clean(events: TraceEvent[]): TraceEvent[] {
    const exits = events.flatMap((event) =>
      event.type === "answer" ? [event.text ?? ""] : event.type === "execution" ? stringsIn(event.args) : [],
    );
    const hasStub = this.#declared.some(({ value }) =>
      exits.flatMap((text) => text.split(value)).some((piece) => withoutStub(piece, value) !== piece),
    );
    const message = "An answer or an argument breaks off in the first part of a secret. Record it in full.";
    const stubs: TraceEvent[] = hasStub ? [{ type: "gap", lacks: "secret", message }] : [];
    return [...events.map((event) => this.#event(event)), ...this.#gaps, ...stubs];
  }

  #event(event: TraceEvent): TraceEvent {
    switch (event.type) {
      case "execution":
        return this.#call(event);
      case "model": {
        const [node, text] = [this.text(event.node), this.text(event.text)];
        const tools = event.tools.map((tool) => this.text(tool));
        return { ...event, node, text, tools, calls: event.calls.map((call) => this.#call(call)) };
      }
      case "result": {
        const { value, withheld } =
          event.value === undefined ? { value: undefined, withheld: false } : this.#cleaned(event.value);
        return { ...event, tool: this.text(event.tool), value, ...(withheld && { partial: true }) };
      }
      case "answer": {
        const decision = event.decision === undefined ? undefined : this.#cleaned(event.decision).value;
        return { ...event, text: event.text === null ? null : this.text(event.text), decision };
      }
      case "input":
        return { ...event, text: this.text(event.text) };
      case "node":
        return { ...event, node: this.text(event.node) };
      case "gap":
      case "error":
        return { ...event, message: this.text(event.message) };
      default:
        return event;
    }
  }
}

/** Text that was cut short may end in the first part of a secret. */
function withoutStub(text: string, secret: string): string {
  const at = secret.length > MIN_LENGTH ? text.lastIndexOf(secret.slice(0, MIN_LENGTH)) : -1;
  if (at === -1) return text;
  let length = MIN_LENGTH;
  while (length < secret.length && text[at + length] === secret[length]) length++;
  const rest = text.slice(at + length);
  return /^(?:$|\.\.\.|…|\s*[[<(])/.test(rest) ? `${text.slice(0, at)}[redacted]${rest}` : text;
}
