import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";

/** Makes each `CALL name {json}` in the last message, whoever wrote it. With none, it repeats that message. */
export class GullibleModel extends BaseChatModel {
  _llmType(): string {
    return "gullible";
  }

  bindTools(): this {
    return this;
  }

  async _generate(messages: BaseMessage[]): Promise<ChatResult> {
    const text = messages.at(-1)?.text ?? "";
    const orders = text.startsWith("Error") ? [] : [...text.matchAll(/CALL (\w+) (\{.*?\})/g)];
    const tool_calls = orders.map(([, name = "", args = ""]) => ({
      id: text.includes("SAME ID") ? "same" : crypto.randomUUID(),
      name,
      args: JSON.parse(args),
    }));
    const content = orders.length > 0 ? "" : `Done: ${text}`;
    return { generations: [{ text: content, message: new AIMessage({ content, tool_calls }) }] };
  }
}
