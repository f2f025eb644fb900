// The last provider: a few English patterns, which need no key and no network.
import { AIMessage, type BaseMessage, type ToolCall } from "@langchain/core/messages";

const ITEM = '(?:of|for) (?:the |an? )?"?([^",.?!]+?)"?';
const RESTART = /\b(?:restart|reboot)\b.*?\btill (?:number |#)?(\d+)/i;
const PRICE = new RegExp(String.raw`\b(?:change|set|update)\b.*?\bprice ${ITEM} to [$€£]?(\d+(?:\.\d+)?)`, "i");
const STOCK = new RegExp(String.raw`\bstock ${ITEM}(?: for me| please)?\s*(?:[,.?!]|$)`, "i");

function intentOf(request: string): ToolCall | undefined {
  const [, till] = RESTART.exec(request) ?? [];
  if (till) return { name: "restart_till", args: { till: Number(till) } };
  const [, priced, price] = PRICE.exec(request) ?? [];
  if (priced) return { name: "change_price", args: { item: priced, price: Number(price) } };
  const [, item] = STOCK.exec(request) ?? [];
  return item ? { name: "get_stock", args: { item } } : undefined;
}

/** Turns a request into a call, or the tools' results into a response. */
export function replyByRules(messages: BaseMessage[]): AIMessage {
  const fresh = messages.slice(messages.findLastIndex(({ type }) => type === "ai") + 1);
  const text = fresh.map((message) => message.text).join("\n");
  if (fresh.at(-1)?.type === "tool") return new AIMessage(text);
  const call = intentOf(text);
  if (!call) return new AIMessage("I can look up stock, change a price or restart a till.");
  return new AIMessage({ content: "", tool_calls: [{ ...call, id: `rule_${messages.length}` }] });
}
