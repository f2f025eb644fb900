// Takes calls from a model's proposal to the moment of dispatch. The middleware and the node wrapper share it.
import { dispatchCustomEvent } from "@langchain/core/callbacks/dispatch";
import { ToolMessage } from "@langchain/core/messages";
import type { Json } from "@trust-boundary/contract";
import { askAbout, type Ruled } from "./ask.ts";
import { authorityStop, block, decide, type Situation } from "./decide.ts";
import { Journal } from "./evidence.ts";
import { type Message, messagesIn, openCalls, type ToolCall, updatesIn } from "./messages.ts";
import type { GuardOptions, RunConfig } from "./options.ts";
import { type GuardPolicy, loadPolicy } from "./policy.ts";
import { redact } from "./redact.ts";
import { inherited, MARK, markTainted, Taint } from "./taint.ts";

/** The role has to come from the server that signed the user in, never from the conversation. */
function roleIn({ context, configurable }: RunConfig): string | undefined {
  const role = (context as { role?: unknown } | undefined)?.role ?? configurable?.role;
  return typeof role === "string" ? role : undefined;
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
    if (this.#governs && asked.length > 0) askAbout(asked, this.#rivalsOf(calls, history));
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
    const result = await (tainted ? inherited.run(true, dispatch, cleared, refusals) : dispatch(cleared, refusals));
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
    const updates = updatesIn(update);
    const messages = messagesIn(update).filter((message) => !history.includes(message));
    // A structured answer is also in the arguments of the call that made it. Other calls' arguments are for `pass`.
    const isStructured = updates.some(({ structuredResponse }) => structuredResponse !== undefined);
    for (const message of messages) {
      clean(message, Array.isArray(message) ? "1" : "content");
      for (const call of isStructured ? (message.tool_calls ?? []) : []) clean(call, "args");
    }
    for (const holder of updates) for (const key of this.#policy.answerKeys) clean(holder, key);
    if (this.#taint.isIn(config.configurable?.thread_id, history)) markTainted(messages);
    return update;
  }

  #rivalsOf(calls: ToolCall[], history: Message[]): Parameters<typeof askAbout>[1] {
    const batch = openCalls(history).calls;
    const own = batch.findIndex(({ id }) => calls.some((call) => call.id === id));
    return batch.flatMap((call, index) => {
      const { sensitivity, approval } = this.#policy.tool(call.name);
      const mayAsk = sensitivity === "high" || approval || this.#options.checks?.length;
      return mayAsk && !calls.some(({ id }) => id === call.id) ? [{ call, isEarlier: index < own }] : [];
    });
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
