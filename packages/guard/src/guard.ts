import { AIMessage, type ToolMessage } from "@langchain/core/messages";
import { checkPatterns } from "./authority.ts";
import type { GuardEvidence } from "./evidence.ts";
import { Gate, messagesIn } from "./gate.ts";
import { checkOptions, type GuardOptions, type RunConfig } from "./options.ts";
import type { Message, ToolCall } from "./taint.ts";

interface Request {
  state: { messages?: unknown[] };
  runtime: RunConfig;
}

type Handler<In, Out> = (request: In) => Out | Promise<Out>;

export interface Guard {
  /** For `createAgent`. Put it last, so that no other middleware changes a call that it has cleared. */
  middleware(): {
    name: string;
    wrapToolCall<In extends Request & { toolCall: ToolCall }, Out>(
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

function historyIn(state: object): Message[] {
  return messagesIn(state) as Message[];
}

/** The calls that a `ToolNode` would run: the last AI message's that have no result yet, or the one that `Send` gave it. */
function callsIn(state: object): { calls: ToolCall[]; at: number } {
  const messages = historyIn(state);
  const sent = Reflect.get(state, "lg_tool_call") as ToolCall | undefined;
  const at = messages.findLastIndex((message) => AIMessage.isInstance(message));
  const answered = new Set(messages.slice(at + 1).map(({ tool_call_id }) => tool_call_id));
  return {
    at,
    calls: sent ? [sent] : (messages[at]?.tool_calls ?? []).filter(({ id }) => id === undefined || !answered.has(id)),
  };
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
    middleware: () => ({
      name: "TrustBoundaryGuard",
      wrapToolCall: (request, handler) =>
        gate.pass(
          [request.toolCall],
          historyIn(request.state),
          request.runtime,
          async (_, [refusal]) => (refusal as never) ?? handler(request),
        ),
      wrapModelCall: async (request, handler) =>
        gate.screen(await handler(request), historyIn(request.state), request.runtime),
    }),
    tools: (toolNode) => (state, config) => {
      if (!Array.isArray(Reflect.get(state, "messages")))
        throw new TypeError("guard.tools needs a state with `messages`.");
      const history = historyIn(state);
      const { calls, at } = callsIn(state);
      return gate.pass(calls, history, config, async (cleared, refusals) => {
        if (cleared.length === 0) return { messages: refusals } as never;
        const proposal = new AIMessage({ content: history[at]?.content as string, tool_calls: cleared });
        const input = refusals.length === 0 ? state : { ...state, messages: [...history.slice(0, at), proposal] };
        return withRefusals(await toolNode.invoke(input, config), refusals) as never;
      });
    },
    answers: (node) => async (state, config) => gate.screen(await node(state, config), historyIn(state), config),
    evidence: () => gate.journal.summary(),
  };
}
