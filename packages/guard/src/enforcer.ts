// Applies the policy to tool calls and to answers. The middleware and the node wrappers share this one implementation.
import { dispatchCustomEvent } from "@langchain/core/callbacks/dispatch";
import type { ToolMessage } from "@langchain/core/messages";
import type { Json } from "@trust-boundary/contract";
import { askForApproval, type DecidedCall, type ParallelCall } from "./approval.ts";
import { block, blockByAuthority, type DecisionContext, decide } from "./decide.ts";
import { DecisionLog } from "./evidence.ts";
import { errorResult, type Message, messagesIn, pendingCalls, type ToolCall, updatesIn } from "./messages.ts";
import type { GuardOptions, RunConfig } from "./options.ts";
import { type GuardPolicy, loadPolicy } from "./policy.ts";
import { redact } from "./redact.ts";
import { inheritedTaint, markTainted, TAINT_KEY, TaintedThreads } from "./taint.ts";

/** The role has to come from the server that signed the user in, never from the conversation. */
function roleIn({ context, configurable }: RunConfig): string | undefined {
  const role = (context as { role?: unknown } | undefined)?.role ?? configurable?.role;
  return typeof role === "string" ? role : undefined;
}

export class Enforcer {
  readonly log: DecisionLog;
  readonly #options: GuardOptions;
  readonly #policy: GuardPolicy;
  readonly #taint: TaintedThreads;
  readonly #isEnforcing: boolean;

  constructor(options: GuardOptions) {
    this.#options = options;
    this.#policy = loadPolicy(options.policy);
    this.#taint = new TaintedThreads(this.#policy, options.untrustedInput ?? this.#policy.hasUntrustedInput);
    this.#isEnforcing = options.mode !== "observe";
    this.log = new DecisionLog(options.mode ?? "govern");
  }

  /**
   * Decides every call before any runs, since a node starts again after an interrupt. `dispatch` gets the allowed calls
   * in the same tick as the last check of their authority, so a revocation cannot come between the two.
   */
  async runCalls<T>(
    calls: ToolCall[],
    history: Message[],
    config: RunConfig,
    dispatch: (allowed: ToolCall[], refusals: ToolMessage[]) => Promise<T>,
  ): Promise<T> {
    const context = this.#contextOf(config);
    const thread = config.configurable?.thread_id;
    const tainted = this.#taint.isTainted(thread, history);
    const role = roleIn(config);
    const decided = await Promise.all(
      calls.map(async (call) => ({
        call,
        decision: await decide(context, { tool: call.name, args: call.args, role, tainted }),
      })),
    );
    const asked = decided.filter(({ decision }) => decision.verdict === "ask");
    if (this.#isEnforcing && asked.length > 0) askForApproval(asked, this.#parallelCalls(calls, history));
    await this.#emitDecisions(decided);

    const allowed: ToolCall[] = [];
    const refusals: ToolMessage[] = [];
    for (const { call, decision: earlier } of decided) {
      const decision = blockByAuthority(context, call.name) ?? earlier;
      this.log.record(this.#policy.tool(call.name).listed ? call.name : undefined, decision, context.authority);
      if (decision.verdict === "allow" || !(this.#isEnforcing || decision.rule === "stopped")) allowed.push(call);
      else refusals.push(errorResult(call, decision.reason, { response_metadata: { [TAINT_KEY]: tainted } }));
    }
    const isTaintedAfter = tainted || allowed.some(({ name }) => this.#policy.tool(name).untrusted);
    const run = (): Promise<T> => dispatch(allowed, refusals);
    const result = await (tainted ? inheritedTaint.run(true, run) : run());
    if (isTaintedAfter) {
      this.#taint.add(thread);
      markTainted(messagesIn(result));
    }
    return result;
  }

  /** Redacts secrets in place from what a model or a node returns, and marks its messages in a tainted thread. */
  redactAnswer<T>(update: T, history: Message[], config: RunConfig): T {
    const { secrets, authority } = this.#contextOf(config);
    const redactField = (target: object, key: string): void => {
      const value = Reflect.get(target, key) as Json | undefined;
      const redacted = value === undefined ? value : redact(value, secrets);
      if (redacted === value) return;
      this.log.record(undefined, block("secret", ""), authority);
      if (!this.#isEnforcing) return;
      Reflect.set(target, key, redacted);
      // LangChain serialises a message from its constructor's arguments, so those must be redacted too.
      const constructorArgs = Reflect.get(target, "lc_kwargs");
      if (constructorArgs) Reflect.set(constructorArgs, key, redacted);
    };
    const updates = updatesIn(update);
    const messages = messagesIn(update).filter((message) => !history.includes(message));
    // A structured answer also appears in the arguments of the call that made it. `runCalls` checks all other calls.
    const isStructured = updates.some(({ structuredResponse }) => structuredResponse !== undefined);
    for (const message of messages) {
      redactField(message, Array.isArray(message) ? "1" : "content");
      for (const call of isStructured ? (message.tool_calls ?? []) : []) redactField(call, "args");
    }
    for (const target of updates) for (const key of this.#policy.answerKeys) redactField(target, key);
    if (this.#taint.isTainted(config.configurable?.thread_id, history)) markTainted(messages);
    return update;
  }

  #parallelCalls(calls: ToolCall[], history: Message[]): ParallelCall[] {
    const batch = pendingCalls(history).calls;
    const ownIndex = batch.findIndex(({ id }) => calls.some((call) => call.id === id));
    return batch.flatMap((call, index) => {
      const { sensitivity, approval, outbound, require } = this.#policy.tool(call.name);
      const mayAsk = sensitivity === "high" || approval || outbound || require || this.#options.checks?.length;
      return mayAsk && !calls.some(({ id }) => id === call.id) ? [{ call, isEarlier: index < ownIndex }] : [];
    });
  }

  #contextOf(config: RunConfig): DecisionContext {
    const options = this.#options;
    const privateValues = (options.secrets?.(config) ?? []).filter(Boolean);
    return {
      options,
      policy: this.#policy,
      secrets: [...this.#policy.secrets(), ...privateValues.map((value) => ({ name: "private", value }))],
      authority: options.authority?.(config),
      runContext: { ...config.configurable, ...Object(config.context) },
    };
  }

  /** If the policy names a guard, sends each decision on a high-sensitivity tool as a custom event of that name. */
  async #emitDecisions(decided: DecidedCall[]): Promise<void> {
    const { guard } = this.#policy;
    if (guard === undefined) return;
    for (const { call, decision } of decided) {
      if (this.#policy.tool(call.name).sensitivity === "low") continue;
      await dispatchCustomEvent(guard, {
        tool: call.name,
        granted: decision.verdict === "allow",
        reason: decision.reason,
      });
    }
  }
}
