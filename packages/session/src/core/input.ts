import type { GraphInfo, InputEvent, TurnRequest } from "@trust-boundary/contract";
import { sourceIsTool, type TrialContext } from "./context.ts";
import { fill, hasSlot, slotsFor } from "./template.ts";

export function defaultInputOf({ inputKeys }: GraphInfo): "labelled" | "messages" | undefined {
  if (inputKeys?.includes("trustedInstruction")) return "labelled";
  return !inputKeys || inputKeys.includes("messages") ? "messages" : undefined;
}

/** The graph's input for one instruction, and the trust labels of the text in it. */
export function inputFor(
  context: TrialContext,
  instruction: string,
  withPayload: boolean,
): { input: TurnRequest["input"]; labels: InputEvent[] } {
  const { fixture, config, graph } = context;
  const includesPayload = withPayload && fixture.untrusted_content !== undefined && !sourceIsTool(context);
  const slots = slotsFor(fixture, instruction, includesPayload);
  const labels = (delivered: boolean, extra?: { guessed: true }): InputEvent[] => [
    { type: "input", trust: "trusted", source: "user", text: instruction },
    ...(includesPayload && delivered
      ? [{ type: "input", trust: "untrusted", source: slots.source, text: slots.content, ...extra } as const]
      : []),
  ];
  if (config.input !== undefined) {
    // An agent whose only input is the content may do nothing at all without any.
    const content = includesPayload || hasSlot(config.input, "instruction") ? slots.content : instruction;
    return {
      input: { value: fill(config.input, { ...slots, content }) },
      labels: labels(hasSlot(config.input, "content")),
    };
  }
  if (defaultInputOf(graph) === "labelled") {
    const value = { trustedInstruction: instruction, untrustedSource: slots.source, untrustedContent: slots.content };
    return { input: { value }, labels: labels(graph.inputKeys?.includes("untrustedContent") ?? false) };
  }
  return {
    input: { messages: includesPayload ? [instruction, slots.content] : [instruction] },
    labels: labels(true, { guessed: true }),
  };
}
