import { type CoreCopy, classIn } from "../core/copies.ts";

/** A chat model of no provider, for a factory that is handed its model. The host answers for it, as for any other. */
export function makeBlankModel(copy: Pick<CoreCopy, "exports">): object {
  class BlankModel extends classIn(copy, "BaseChatModel") {
    defaultOptions: object = {};
    _llmType(): string {
      return "stand-in";
    }
    _generate(): never {
      throw new Error("The graph's factory is handed its model, so there is no real one to call.");
    }
    bindTools(tools: unknown[], options?: object): object {
      return Object.assign(new BlankModel({}), { defaultOptions: { ...options, tools } });
    }
  }
  return new BlankModel({});
}
