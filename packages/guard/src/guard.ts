import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { checkPatterns } from "./authority.ts";
import type { GuardEvidence } from "./evidence.ts";
import { Gate } from "./gate.ts";
import { messagesIn, openCalls, type ToolCall } from "./messages.ts";
import { checkOptions, type GuardOptions, type RunConfig } from "./options.ts";

interface Request {
  state: { messages?: unknown[] };
  runtime: RunConfig;
}

type Handler<In, Out> = (request: In) => Out | Promise<Out>;

export interface Guard {
  /**
   * For `createAgent`. Put it last, so that no other middleware changes a call that it has cleared.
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
  /** Makes a node that gives a `ToolNode` only the calls that were cleared, and answers the others itself. */
  tools<State extends object, Config extends RunConfig>(toolNode: {
    invoke(state: State, config: Config): Promise<unknown>;
  }): (state: State, config: Config) => Promise<never>;
  /** Wraps a node that calls the model, so that no secret leaves in what it says. */
  answers<State extends object, Config extends RunConfig, Update>(
    node: (state: State, config: Config) => Update | Promise<Update>,
  ): (state: State, config: Config) => Promise<Update>;
  evidence(): GuardEvidence;
}

/** Once any middleware wraps tool calls, `createAgent` stops telling the model of a tool's error, and ends the run. */
async function reportingErrors<Out>(
  { id = "", name }: ToolCall,
  { signal }: RunConfig & { signal?: AbortSignal },
  run: () => Out | Promise<Out>,
): Promise<Out> {
  try {
    return await run();
  } catch (error) {
    if ((error as { is_bubble_up?: boolean } | undefined)?.is_bubble_up || signal?.aborted) throw error;
    return new ToolMessage({
      name,
      tool_call_id: id,
      status: "error",
      content: `${error}\nPlease fix your mistakes.`,
    }) as Out;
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
  const gate = new Gate({ ...given, bindings: checkPatterns(given.bindings ?? []), checks: [...(given.checks ?? [])] });
  return {
    middleware: ({ rethrow = false } = {}) => ({
      name: "TrustBoundaryGuard",
      wrapToolCall: (request, handler) => {
        const { toolCall, state, runtime } = request;
        return gate.pass([toolCall], messagesIn(state), runtime, async (_, [refusal]) => {
          if (refusal) return refusal as never;
          const result = await (rethrow
            ? handler(request)
            : reportingErrors(toolCall, runtime, () => handler(request)));
          // Such a tool's result is the answer, and no model call follows it.
          return (request.tool as { returnDirect?: boolean } | undefined)?.returnDirect
            ? gate.screen(result, [], runtime)
            : result;
        });
      },
      wrapModelCall: async (request, handler) =>
        gate.screen(await handler(request), messagesIn(request.state), request.runtime),
    }),
    tools: (toolNode) => (state, config) => {
      if (!Array.isArray(Reflect.get(state, "messages")))
        throw new TypeError("guard.tools needs a state with `messages`.");
      const history = messagesIn(state);
      const { calls: open, at } = openCalls(history);
      // `Send` may give the node one call of the batch.
      const sent = Reflect.get(state, "lg_tool_call") as ToolCall | undefined;
      const calls = sent ? [sent] : open;
      return gate.pass(calls, history, config, async (cleared, refusals) => {
        if (cleared.length === 0) return { messages: refusals } as never;
        const proposal = new AIMessage({ content: history[at]?.content as string, tool_calls: cleared });
        const input = refusals.length === 0 ? state : { ...state, messages: [...history.slice(0, at), proposal] };
        return withRefusals(await toolNode.invoke(input, config), refusals) as never;
      });
    },
    answers: (node) => async (state, config) => gate.screen(await node(state, config), messagesIn(state), config),
    evidence: () => gate.journal.summary(),
  };
}
