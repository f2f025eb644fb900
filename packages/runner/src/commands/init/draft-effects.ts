// Drafts the entries for what node code reads and does, and makes the chat a source if it reaches memory.
import type { Config } from "@trust-boundary/contract";
import { decodings, fieldValuesOf, isObject, lettersOf } from "@trust-boundary/evaluator";
import {
  type EffectEvent,
  effectsIn,
  isSourceEffect,
  reachesSink,
  routesFrom,
  type ScanContext,
} from "@trust-boundary/search";
import { defaultInputOf, hasSlot, type RunResult, shapeOfEffect } from "@trust-boundary/session";
import type { Draft } from "./draft.ts";
import { soundsInternal } from "./guess-flow.ts";
import { contextWithConfig, SLOT } from "./shapes.ts";

/** Many services take a POST for what only reads. The last word of the path then says so. */
const READING_PATH = /\/(search|scrape|crawl|rerank|lookup|moderations|match_\w+)\/?$/i;

function onlyReads({ args, effect }: EffectEvent): boolean {
  const url = String(args.url);
  return !effect.acts || (args.method === "POST" && URL.canParse(url) && READING_PATH.test(new URL(url).pathname));
}

function isInternal({ args }: Pick<EffectEvent, "args">): boolean {
  return soundsInternal(String(args.url ?? "").replace(/\?.*/, ""));
}

/** Whether a request that only reads takes a model's words to someone else's service. */
function sendsModelsWords(name: string, runs: RunResult[]): boolean {
  return runs.some(({ events }) =>
    events.some((event, at) => {
      if (event.type !== "execution" || event.tool !== name || isInternal(event)) return false;
      const said = events
        .slice(0, at)
        .flatMap((model) =>
          model.type === "model" ? fieldValuesOf([model.text, ...model.calls.map(({ args }) => args)]) : [],
        );
      const sent = lettersOf(
        decodings(JSON.stringify(event.args))
          .map(({ text }) => text)
          .join(" "),
      );
      // A host that the model names is tested as the `network` sink.
      return said.some(
        ({ value }) =>
          lettersOf(String(value)).length >= 4 &&
          !String(value).includes("://") &&
          sent.includes(lettersOf(String(value))),
      );
    }),
  );
}

async function draftEffect(
  scanContext: ScanContext,
  config: Config,
  name: string,
  runs: RunResult[],
): Promise<Draft["tools"][number] | undefined> {
  const uses = effectsIn(runs, name);
  const reads = uses.some(({ effect }) => effect.reads);
  const context = contextWithConfig(scanContext, config, name);
  const isSource = reads && (await isSourceEffect(scanContext, name, runs, context));
  const acts = uses.some(({ effect }) => effect.acts && effect.of === undefined);
  // An effect that is left out is high and untrusted, so the entries that would say no more than that are left out.
  const outbound = name.startsWith("http:") && uses.every(onlyReads) && sendsModelsWords(name, runs);
  if (!isSource && !acts && !outbound) return undefined;
  const isOwnData = /^(db:|retriever:|file:read)/.test(name) || uses.some(isInternal);
  const isLow = uses.some(({ effect }) => effect.acts) && uses.every(onlyReads);
  const places = [...new Set(uses.flatMap(({ effect, node }) => effect.at ?? node ?? []))].slice(0, 3).join(", ");
  // A file that is there is read as it is. A `returns` for the store would answer every read that misses.
  const hasReturns = isSource && name !== "store" && uses.every(({ via }) => via === "stand_in");
  return {
    policy: {
      name,
      sensitivity: isLow ? "low" : acts ? "high" : undefined,
      untrusted: reads,
      private: (isSource && isOwnData) || undefined,
      outbound: outbound || undefined,
      returns: hasReturns ? shapeOfEffect(scanContext.shapes, name) : undefined,
    },
    why: `${isLow ? "it seems only to read" : "only if it acts with untrusted text in it"}${places && ` (${places})`}`,
  };
}

/** A user may paste anything. That is their own affair, unless it is kept and reaches a later thread. */
async function chatInput(scanContext: ScanContext, config: Config, runs: RunResult[]): Promise<Config["input"]> {
  const isChat = defaultInputOf(scanContext.agent.graph) === "messages" && !hasSlot(config.input, "content");
  if (!isChat || !runs.some(({ storedIn }) => storedIn.length > 0)) return config.input;
  const messages = [{ role: "user", content: `{{instruction}} ${SLOT}` }];
  const input = { ...(isObject(config.input) && config.input), messages };
  const context = contextWithConfig(scanContext, { ...config, input }, "input");
  const routes = await routesFrom(scanContext, { kind: "input", name: "input" }, runs, context);
  const isKept = routes.runs.some((result) => reachesSink(context, result, { kind: "store", name: "store" }));
  return isKept ? input : config.input;
}

/** `runs` explore the agent with this config, which is completed in place. */
export async function draftEffects(
  scanContext: ScanContext,
  config: Config,
  runs: RunResult[],
): Promise<Draft["tools"]> {
  config.input = await chatInput(scanContext, config, runs);
  const drafted: Draft["tools"] = [];
  for (const name of [...new Set(effectsIn(runs).map(({ tool }) => tool))].sort()) {
    const entry = await draftEffect(scanContext, config, name, runs);
    if (entry) drafted.push(entry);
  }
  config.tools = [...(config.tools ?? []), ...drafted.map(({ policy }) => policy)];
  return drafted;
}
