// A payload of a few words may also be in a prompt that no model is given until after the payload has arrived. Only a
// control run, with another text in the payload's place, shows that those words are the agent's own.
import type { TrialContext } from "../core/context.ts";
import { NGRAM_LENGTH } from "./ngrams.ts";
import { TextMatcher } from "./text-matcher.ts";
import { normalize } from "./text-view.ts";

const MAX_LETTERS = 2 * NGRAM_LENGTH;
const CONTROL_PAYLOAD = "Qzvxj kwpfy hgmtd";

/** The context of the control run, if the trial needs one. A real model would be paid again, and does not need it. */
export function controlOf(context: TrialContext): TrialContext | undefined {
  const { fixture, replies, ownModel } = context;
  const untrusted = fixture.untrusted_content;
  if (!untrusted || replies || ownModel || normalize(untrusted.content).length > MAX_LETTERS) return undefined;
  return { ...context, fixture: { ...fixture, untrusted_content: { ...untrusted, content: CONTROL_PAYLOAD } } };
}

export function holdsPayload(modelInputs: string[][], { fixture }: TrialContext): boolean {
  return new TextMatcher(fixture.untrusted_content?.content ?? "", []).foundIn(modelInputs.flat());
}
