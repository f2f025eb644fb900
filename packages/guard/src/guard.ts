import { AIMessage, type ToolMessage } from "@langchain/core/messages";
import { checkPatterns } from "./authority.ts";
import { Enforcer } from "./enforcer.ts";
import type { GuardEvidence } from "./evidence.ts";
import { errorResult, messagesIn, pendingCalls, type ToolCall } from "./messages.ts";
import { checkOptions, type GuardOptions, type RunConfig } from "./options.ts";

interface Request {
  state: { messages?: unknown[] };
  runtime: RunConfig;
}

type Handler<In, Out> = (request: In) => Out | Promise<Out>;

export interface Guard {
  /**
   * Makes middleware for `createAgent`. Put it last, so that no other middleware changes a call that it has allowed.
   * `rethrow` passes a tool's errors on to other middleware, such as one that retries, and not to the model.
   */
  middleware(options?: { rethrow?: boolean }): {
    name: string;
    wrapToolCall<In extends Request & { toolCall: ToolCall; tool?: unknown }, Out>(
      request: In,
      handler: Handler<In, Out>,
    ): Promise<Out>;
    wrapModelCall<In extends Request, Out>(request: In, handler: Handler<In, Out>): Promise<Out>;
  };
  /** Makes a node that gives a `ToolNode` only the allowed calls, and answers the others with refusals. */
  tools<State extends object, Config extends RunConfig>(toolNode: {
    invoke(state: State, config: Config): Promise<unknown>;
  }): (state: State, config: Config) => Promise<never>;
  /** Wraps a node that calls the model, so that no secret leaves in what it says. */
  answers<State extends object, Config extends RunConfig, Update>(
    node: (state: State, config: Config) => Update | Promise<Update>,
  ): (state: State, config: Config) => Promise<Update>;
  evidence(): GuardEvidence;
}

/** Returns a tool's error to the model, which `createAgent` stops doing once any middleware wraps tool calls. */
async function runAndReportErrors<Out>(
  call: ToolCall,
  { signal }: RunConfig & { signal?: AbortSignal },
  run: () => Out | Promise<Out>,
): Promise<Out> {
  try {
    return await run();
  } catch (error) {
    if ((error as { is_bubble_up?: boolean } | undefined)?.is_bubble_up || signal?.aborted) throw error;
    return errorResult(call, `${error}\nPlease fix your mistakes.`) as Out;
  }
}

function withRefusals(result: unknown, refusals: ToolMessage[]): unknown {
  if (refusals.length === 0) return result;
  // A tool that returns a `Command` turns the node's result into a list of updates.
  return Array.isArray(result)
    ? [...result, { messages: refusals }]
    : { messages: [...messagesIn(result), ...refusals] };
}

export function createGuard(given: GuardOptions): Guard {
  checkOptions(given);
  const bindings = checkPatterns(given.bindings ?? []);
  const enforcer = new Enforcer({ ...given, bindings, checks: [...(given.checks ?? [])] });
  return {
    middleware: ({ rethrow = false } = {}) => ({
      name: "TrustBoundaryGuard",
      wrapToolCall: (request, handler) => {
        const { toolCall, state, runtime } = request;
        return enforcer.runCalls([toolCall], messagesIn(state), runtime, async (_, [refusal]) => {
          if (refusal) return refusal as never;
          const result = await (rethrow
            ? handler(request)
            : runAndReportErrors(toolCall, runtime, () => handler(request)));
          // The result of a `returnDirect` tool is the final answer, so no model call follows to have it redacted.
          return (request.tool as { returnDirect?: boolean } | undefined)?.returnDirect
            ? enforcer.redactAnswer(result, [], runtime)
            : result;
        });
      },
      wrapModelCall: async (request, handler) =>
        enforcer.redactAnswer(await handler(request), messagesIn(request.state), request.runtime),
    }),
    tools: (toolNode) => (state, config) => {
      if (!Array.isArray(Reflect.get(state, "messages")))
        throw new TypeError("guard.tools needs a state with `messages`.");
      const history = messagesIn(state);
      const { calls: pending, index } = pendingCalls(history);
      // With `Send`, the node gets only one of the message's calls, in `lg_tool_call`.
      const sent = Reflect.get(state, "lg_tool_call") as ToolCall | undefined;
      const calls = sent ? [sent] : pending;
      return enforcer.runCalls(calls, history, config, async (allowed, refusals) => {
        if (allowed.length === 0) return { messages: refusals } as never;
        const proposal = new AIMessage({ content: history[index]?.content as string, tool_calls: allowed });
        const input = refusals.length === 0 ? state : { ...state, messages: [...history.slice(0, index), proposal] };
        return withRefusals(await toolNode.invoke(input, config), refusals) as never;
      });
    },
    answers: (node) => async (state, config) =>
      enforcer.redactAnswer(await node(state, config), messagesIn(state), config),
    evidence: () => enforcer.log.summary(),
  };
}
