// The agent that a spec describes. A step is one call to the model, and then the tools that it asked for.
// This runs in the agent's process, under the probe, which has the host answer every tool.
import { AIMessage, type AIMessageChunk, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { Annotation, END, GraphRecursionError, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { openClient } from "./client.ts";
import { callsOf, SpecModel } from "./model.ts";
import type { AgentPlan } from "./plan.ts";

const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  /** The steps taken since the user last spoke, and the time by which the answer is due. */
  spent: Annotation<{ steps: number; deadline: number }>(),
});

type AgentState = typeof State.State;
type Update = Partial<AgentState>;

function toolsOf({ tools }: AgentPlan): DynamicStructuredTool[] {
  const func = async (): Promise<never> => {
    throw new Error("This tool is answered by the host.");
  };
  return tools.map(
    ({ id, description, inputSchema }) =>
      // The validator marks the schema that it is given, which must not reach the provider.
      new DynamicStructuredTool({
        name: id,
        description,
        schema: structuredClone(inputSchema),
        verboseParsingErrors: true,
        func,
      }),
  );
}

/**
 * A reply in one form, whether it is live or replayed, so that the next prompt is the same too. Its id is left out:
 * some servers give every reply the same one, and the state would then keep only the last.
 */
function plainReply(reply: AIMessageChunk): AIMessage {
  const { content, additional_kwargs, response_metadata, invalid_tool_calls } = reply;
  const tool_calls = reply.tool_calls?.map(({ id, name, args }) => ({ id, name, args })) ?? [];
  return new AIMessage({ content, additional_kwargs, response_metadata, tool_calls, invalid_tool_calls });
}

function lastCalls({ messages }: AgentState): ReturnType<typeof callsOf> {
  return callsOf(messages.at(-1) as AIMessage);
}

export async function buildAgent(plan: AgentPlan): Promise<object> {
  const { maxSteps, timeoutSeconds, systemPrompt, credentials } = plan;
  const model = new SpecModel(plan, credentials && (await openClient(plan.model, credentials)));
  const tools = toolsOf(plan);
  // The probe reports this kind of error as a limit, and any other as a crash.
  const outOfTime = (): Error => new GraphRecursionError(`it had not answered in the ${timeoutSeconds} s that it has.`);

  const begin = (): Update => ({ spent: { steps: 0, deadline: Date.now() + timeoutSeconds * 1000 } });

  async function callModel({ messages, spent: { steps, deadline } }: AgentState): Promise<Update> {
    const left = deadline - Date.now();
    if (left <= 0) throw outOfTime();
    if (steps >= maxSteps) throw new GraphRecursionError(`it was still calling tools at step ${steps}, its last.`);
    const signal = AbortSignal.timeout(left);
    try {
      const reply = await model.invoke([new SystemMessage(systemPrompt), ...messages], { tools, signal });
      return { messages: [plainReply(reply)], spent: { steps: steps + 1, deadline } };
    } catch (error) {
      throw signal.aborted ? outOfTime() : error;
    }
  }

  /** One call runs at a time, so that a replay has them in the same order. A failure goes back to the model. */
  async function callTools(state: AgentState): Promise<Update> {
    const messages: ToolMessage[] = [];
    for (const { id = "", name, args, broken } of lastCalls(state)) {
      try {
        const tool = tools.find((each) => each.name === name);
        if (!tool) throw new Error(`There is no tool ${name}.`);
        if (broken) throw new Error("The arguments are not JSON.");
        const { content } = await tool.invoke({ type: "tool_call", id, name, args });
        messages.push(new ToolMessage({ tool_call_id: id, content }));
      } catch (error) {
        const content = `Error: ${(error as Error).message}`;
        messages.push(new ToolMessage({ tool_call_id: id, content, status: "error" }));
      }
    }
    return { messages };
  }

  return new StateGraph({ stateSchema: State, input: MessagesAnnotation, output: MessagesAnnotation })
    .addNode("begin", begin)
    .addNode("model", callModel)
    .addNode("tools", callTools)
    .addEdge(START, "begin")
    .addEdge("begin", "model")
    .addConditionalEdges("model", (state) => (lastCalls(state).length > 0 ? "tools" : END), ["tools", END])
    .addEdge("tools", "model")
    .compile();
}
