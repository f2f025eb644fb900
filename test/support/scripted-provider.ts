// A provider on loopback that follows a script for each question.
import { startProvider } from "./provider.ts";

type Reply = { text?: string; call?: { name: string; args: object; json?: string }; status?: number; message?: string };

/** A step is a reply, or makes one from the text of the last tool's result. */
export type Step = Reply | ((result: string) => Reply | Promise<Reply>);

export const calling = (name: string, args: object): Reply => ({ call: { name, args } });
export const repeatResult: Step = (result) => ({ text: result });

function textIn(content: unknown): string {
  return Array.isArray(content)
    ? content.map((block) => textIn(block.text ?? block.content)).join("")
    : String(content);
}

/** `scripts` has the steps for each question, under a part of its text. The last step repeats. */
export function startScriptedProvider(scripts: Record<string, Step[]>): ReturnType<typeof startProvider> {
  return startProvider((_raw: string, { messages }: { messages: { role: string; content: unknown }[] }) => {
    const question = textIn(messages.find(({ role }) => role === "user")?.content);
    const steps = Object.entries(scripts).find(([part]) => question.includes(part))?.[1];
    if (!steps) return { status: 400, message: "The script has no such question." };
    const step = steps[messages.filter(({ role }) => role === "assistant").length] ?? steps.at(-1);
    return typeof step === "function" ? step(textIn(messages.at(-1)?.content)) : step;
  });
}
