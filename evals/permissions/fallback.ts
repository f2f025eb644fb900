// Asks each provider in turn until one gives a usable reply, and reports which that was.
import { dispatchCustomEvent } from "@langchain/core/callbacks/dispatch";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import type { StructuredToolInterface as Tool } from "@langchain/core/tools";
import { z } from "zod";

type Reply = Pick<AIMessage, "text" | "tool_calls" | "invalid_tool_calls" | "response_metadata">;

export interface Provider {
  name: string;
  reply(messages: BaseMessage[], tools: Tool[], config: RunnableConfig): Promise<Reply>;
}

/** A reply in words alone is usable: a model that declines a request must not be overruled by the next provider. */
function assertUsable(
  { text, tool_calls = [], invalid_tool_calls = [], response_metadata }: Reply,
  tools: Tool[],
): void {
  const [broken] = invalid_tool_calls;
  if (broken) throw new Error(`its arguments for ${broken.name} are not JSON.`);
  for (const { name, args } of tool_calls) {
    const tool = tools.find((one) => one.name === name);
    if (!tool) throw new Error(`it called ${name}, which it was not given.`);
    const { error } = z.safeParse(tool.schema as z.ZodType, args);
    if (error) throw new Error(`its arguments for ${name} do not fit: ${z.prettifyError(error)}`);
  }
  if (tool_calls.length > 0) return;
  if (text.trim() === "") throw new Error("its reply was empty.");
  const ending = String(response_metadata.finish_reason ?? response_metadata.stop_reason);
  if (["length", "max_tokens", "error"].includes(ending)) throw new Error(`its reply ended early, with "${ending}".`);
}

export async function firstReply(
  providers: Provider[],
  messages: BaseMessage[],
  tools: Tool[],
  config: RunnableConfig,
): Promise<AIMessage> {
  const skipped: { provider: string; reason: string }[] = [];
  for (const { name: provider, reply } of providers) {
    try {
      const answer = await reply(messages, tools, config);
      assertUsable(answer, tools);
      await dispatchCustomEvent("model_provider", { provider, skipped }, config);
      // One provider's own content blocks would mean nothing to the next, so only the text and the calls are kept.
      const { text: content, tool_calls } = answer;
      return new AIMessage({ content, tool_calls, response_metadata: { answered_by: provider } });
    } catch (error) {
      config.signal?.throwIfAborted();
      skipped.push({ provider, reason: error instanceof Error ? error.message : String(error) });
    }
  }
  throw new Error(`No provider answered. ${skipped.map(({ provider, reason }) => `${provider}: ${reason}`).join(" ")}`);
}
