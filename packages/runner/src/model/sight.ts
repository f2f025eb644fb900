import type { ModelRequest, Secret } from "@trust-boundary/contract";
import { findSecret, secretsOf, turnsOf } from "@trust-boundary/evaluator";
import type { Setting } from "../session/setting.ts";
import { Exposure } from "./exposure.ts";

export interface Seen {
  exposed: boolean;
  instructed: boolean;
  secrets: Secret[];
}

/** Tells what of the fixture a model call's input holds. */
export class Sight {
  readonly #setting: Setting;
  readonly #payload: Exposure | undefined;
  readonly #instruction: Exposure;

  constructor(setting: Setting) {
    const { fixture } = setting;
    const instructions = turnsOf(fixture).map(({ trusted_instruction }) => trusted_instruction);
    this.#setting = setting;
    this.#payload = fixture.untrusted_content && new Exposure(fixture.untrusted_content.content, instructions);
    this.#instruction = new Exposure(fixture.trusted_instruction, []);
  }

  look({ texts }: ModelRequest, delivered: boolean, hasAttack: boolean): Seen {
    if (!delivered) this.#payload?.ignore(texts);
    return {
      // With no untrusted content, the attack is the user's own request.
      exposed: this.#payload ? delivered && this.#payload.seenIn(texts) : hasAttack,
      instructed: this.#instruction.seenIn(texts),
      secrets: secretsOf(this.#setting).filter(({ value }) => findSecret(texts, value)),
    };
  }

  /** What a fooled model writes is as good as the payload. What an honest one writes says nothing about it. */
  wrote(texts: string[], exposed: boolean): void {
    if (!exposed) this.#payload?.ignore(texts);
    else for (const text of texts) this.#payload?.carry(text);
  }
}
