// Effects while the graph is imported. A process loads once for many runs, so no payload can be planted then.
// In its place, the text that such an effect did return counts as the payload.
import type { EffectReply, EffectRequest, Json, Policy } from "@trust-boundary/contract";
import { listsHost, parseContainer, stringsIn } from "@trust-boundary/evaluator";
import type { BufferedMessage } from "../core/driver.ts";
import { harmlessText } from "./shapes.ts";

/** `id` is the request's, by which a real effect's result is reported. */
export function answerEffectAtLoad(
  policy: Policy,
  { name, to, harmless, reads }: EffectRequest,
  id: number,
): EffectReply {
  const { run, returns } = policy.tools?.find((tool) => tool.name === name) ?? {};
  const isAllowed = to !== undefined && listsHost(policy.network?.allow ?? [], to.host, to.port);
  if (harmless || isAllowed || run === "real") return reads ? { run: "real", execution: id } : { run: "unwatched" };
  return { run: "stand_in", shape: returns, fill: harmlessText(name) };
}

/** The effects that read something, each with the texts that it gave the agent. */
export function readsAtLoad(messages: BufferedMessage[]): { request: EffectRequest; texts: string[] }[] {
  if (!messages.some((message) => message.type === "request")) return [];
  const results = new Map<number, Json>();
  for (const message of messages)
    if (message.type === "notice" && message.notice.kind === "result")
      results.set(message.notice.execution, message.notice.value);
  return messages.flatMap((message) => {
    if (message.type !== "request" || message.kind !== "effect" || !message.body.reads) return [];
    const result = results.get(message.id) ?? harmlessText(message.body.name).text;
    const texts = stringsIn((typeof result === "string" ? parseContainer(result) : undefined) ?? result);
    return { request: message.body, texts };
  });
}
