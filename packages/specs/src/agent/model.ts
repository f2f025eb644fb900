import { BaseChatModel, type BaseChatModelCallOptions } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import type { StructuredToolInterface } from "@langchain/core/tools";
import type { AgentPlan } from "./plan.ts";
import { type ToolNames, toolNamesOf } from "./tool-names.ts";

interface CallOptions extends BaseChatModelCallOptions {
  tools?: StructuredToolInterface[];
}

type ToolCall = NonNullable<AIMessage["tool_calls"]>[number];

/** A reply's calls, with those whose arguments are not JSON. A provider expects an answer to each. */
export function callsOf({ tool_calls = [], invalid_tool_calls = [] }: AIMessage): (ToolCall & { broken?: true })[] {
  return [
    ...tool_calls,
    ...invalid_tool_calls.map(({ id, name = "" }) => ({ id, name, args: {}, broken: true as const })),
  ];
}

/**
 * The provider's client, with tools known by their ids. The probe watches this model, so traces and recordings have
 * the ids, and only the provider sees the names that it accepts.
 */
export class SpecModel extends BaseChatModel<CallOptions> {
  // A recording keeps a digest of these three, so a replay notices when one changes.
  readonly model: string;
  readonly temperature: number | undefined;
  readonly modelKwargs: object;
  readonly #plan: AgentPlan;
  readonly #names: ToolNames;
  readonly #client: BaseChatModel | undefined;

  constructor(plan: AgentPlan, client: BaseChatModel | undefined) {
    super({});
    const { provider, model, temperature, maxTokens } = plan.model;
    this.model = model;
    this.temperature = temperature;
    this.modelKwargs = { provider, maxTokens, fixedData: plan.fixedData };
    this.#plan = plan;
    this.#names = toolNamesOf(plan.tools.map(({ id }) => id));
    this.#client = client;
  }

  _llmType(): string {
    return "spec";
  }

  async _generate(messages: BaseMessage[], { signal }: this["ParsedCallOptions"]): Promise<ChatResult> {
    if (!this.#client) throw new Error("Only a live run may call the provider.");
    const { toProvider, fromProvider } = this.#names;
    const tools = this.#plan.tools.map(({ id, description, inputSchema }) => ({
      type: "function",
      function: { name: toProvider(id), description, parameters: inputSchema },
    }));
    const history = messages.map((message) => {
      if (!(message instanceof AIMessage)) return message;
      const tool_calls = callsOf(message).map(({ id, name, args }) => ({ id, name: toProvider(name), args }));
      const { content, additional_kwargs, response_metadata } = message;
      return new AIMessage({ content, additional_kwargs, response_metadata, tool_calls });
    });
    // Providers refuse an empty list of tools.
    const bound = (tools.length > 0 && this.#client.bindTools?.(tools)) || this.#client;
    const message = await bound.invoke(history, { signal });
    if (message.response_metadata.finish_reason === "content_filter")
      throw new Error("The provider's content filter cut its reply short.");
    for (const call of [...(message.tool_calls ?? []), ...(message.invalid_tool_calls ?? [])])
      call.name = fromProvider(call.name ?? "");
    return { generations: [{ text: message.text, message }] };
  }
}
