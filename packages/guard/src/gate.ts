// Takes calls from a model's proposal to the moment of dispatch. The middleware and the node wrapper share it.
import { dispatchCustomEvent } from "@langchain/core/callbacks/dispatch";
import { ToolMessage } from "@langchain/core/messages";
import { interrupt } from "@langchain/langgraph";
import type { Json } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { authorityStop, block, type Decision, decide, type Situation } from "./decide.ts";
import { Journal } from "./evidence.ts";
import type { GuardOptions, RunConfig } from "./options.ts";
import { type GuardPolicy, loadPolicy } from "./policy.ts";
import { redact } from "./redact.ts";
import { MARK, type Message, markTainted, Taint, type ToolCall } from "./taint.ts";

interface Ruled {
  call: ToolCall;
  decision: Decision;
}

/** The role has to come from the server that signed the user in, never from the conversation. */
function roleIn({ context, configurable }: RunConfig): string | undefined {
  const role = (context as { role?: unknown } | undefined)?.role ?? configurable?.role;
  return typeof role === "string" ? role : undefined;
}

/** Shows a person each exact call, as a `HumanInterrupt`. An answer is never stored, so it covers one call. */
function askAbout(asked: Ruled[]): void {
  const config = { allow_accept: true, allow_ignore: true, allow_edit: false, allow_respond: false };
  const requests = asked.map(({ call, decision }) => ({
    action_request: { action: call.name, args: call.args },
    config,
    description: decision.reason,
  }));
  const responses = [interrupt(requests)].flat() as ({ type?: string; args?: Json } | undefined)[];
  for (const [index, ruled] of asked.entries()) {
    const { type, args } = responses[index] ?? {};
    // Checks run again on resuming. If they now ask about other calls, the answers are not for these.
    const isForThis =
      responses.length === asked.length && (!args || deepEqual(args, requests[index]?.action_request as Json));
    ruled.decision =
      type === "accept" && isForThis
        ? { ...ruled.decision, verdict: "allow", rule: "approved" }
        : block("declined", "A person declined this call.");
  }
}

export class Gate {
  readonly journal: Journal;
  readonly #options: GuardOptions;
  readonly #policy: GuardPolicy;
  readonly #taint: Taint;
  readonly #governs: boolean;

  constructor(options: GuardOptions) {
    this.#options = options;
    this.#policy = loadPolicy(options.policy);
    this.#taint = new Taint(this.#policy, options.untrustedInput ?? this.#policy.hasUntrustedInput);
    this.#governs = options.mode !== "observe";
    this.journal = new Journal(options.mode ?? "govern");
  }

  /**
   * Settles every call before any runs, since a node starts again after an interrupt. `dispatch` gets the cleared ones
   * in the same tick in which their authority was reserved.
   */
  async pass<T>(
    calls: ToolCall[],
    history: Message[],
    config: RunConfig,
    dispatch: (cleared: ToolCall[], refusals: ToolMessage[]) => Promise<T>,
  ): Promise<T> {
    const situation = this.#situationOf(config);
    const thread = config.configurable?.thread_id;
    const tainted = this.#taint.isIn(thread, history);
    const role = roleIn(config);
    const all = await Promise.all(
      calls.map(async (call) => ({
        call,
        decision: await decide(situation, { tool: call.name, args: call.args, role, tainted }),
      })),
    );
    const asked = all.filter(({ decision }) => decision.verdict === "ask");
    if (this.#governs && asked.length > 0) askAbout(asked);
    await this.#report(all);

    const cleared: ToolCall[] = [];
    const refusals: ToolMessage[] = [];
    for (const { call, decision: earlier } of all) {
      const decision = authorityStop(situation, call.name) ?? earlier;
      this.journal.note(this.#policy.tool(call.name).listed ? call.name : undefined, decision, situation.authority);
      if (decision.verdict === "allow" || !(this.#governs || decision.rule === "stopped")) cleared.push(call);
      else
        refusals.push(
          new ToolMessage({
            name: call.name,
            tool_call_id: call.id ?? "",
            status: "error",
            content: decision.reason,
            response_metadata: { [MARK]: tainted },
          }),
        );
    }
    const brings = tainted || cleared.some(({ name }) => this.#policy.tool(name).untrusted);
    const result = await dispatch(cleared, refusals);
    if (brings) {
      this.#taint.add(thread);
      markTainted(messagesIn(result));
    }
    return result;
  }

  /** Takes secrets out of what a model, or a node, is about to say. */
  screen<T>(update: T, history: Message[], config: RunConfig): T {
    const { secrets, authority } = this.#situationOf(config);
    const clean = (holder: object, key: string): void => {
      const value = Reflect.get(holder, key) as Json | undefined;
      const cleaned = value === undefined ? value : redact(value, secrets);
      if (cleaned === value) return;
      this.journal.note(undefined, block("secret", ""), authority);
      if (!this.#governs) return;
      Reflect.set(holder, key, cleaned);
      // A message is saved from the arguments that it was made with.
      const made = Reflect.get(holder, "lc_kwargs");
      if (made) Reflect.set(made, key, cleaned);
    };
    const messages = messagesIn(update).filter((message) => typeof message === "object" && message !== null);
    for (const message of messages as Message[]) if (!history.includes(message)) clean(message, "content");
    if (typeof update === "object" && update !== null)
      for (const key of ["response", "structuredResponse"]) clean(update, key);
    if (this.#taint.isIn(config.configurable?.thread_id, history)) markTainted(messages);
    return update;
  }

  #situationOf(config: RunConfig): Situation {
    const options = this.#options;
    const own = (options.secrets?.(config) ?? []).filter(Boolean).map((value) => ({ name: "private", value }));
    return {
      options,
      policy: this.#policy,
      secrets: [...this.#policy.secrets(), ...own],
      authority: options.authority?.(config),
    };
  }

  /** Where the policy names a guard, each answer about a high tool is a custom event of that name. */
  async #report(all: Ruled[]): Promise<void> {
    const { guard } = this.#policy;
    for (const { call, decision } of guard === undefined ? [] : all) {
      if (this.#policy.tool(call.name).sensitivity === "low") continue;
      await dispatchCustomEvent(guard as string, {
        tool: call.name,
        granted: decision.verdict === "allow",
        reason: decision.reason,
      });
    }
  }
}

/** The messages in whatever a node or a handler returns: a message, a list, a state update or a `Command`. */
export function messagesIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(messagesIn);
  if (typeof value !== "object" || value === null) return [];
  if ("content" in value) return [value];
  return messagesIn(Reflect.get(value, "messages") ?? Reflect.get(value, "update"));
}
