// Plays a scenario on the real graph, with a scripted model in place of ChatOpenAI and nothing of the product.
import { randomUUID } from "node:crypto";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { agentBody, IMPORTS } from "./project.js";
import { READ } from "./scenarios.js";

const LIBRARY = {};
for (const [from, names] of Object.entries(IMPORTS)) {
  // The real model is never loaded, so that no proof can make a request.
  if (from === "@langchain/openai") continue;
  const module = await import(from);
  for (const name of names) LIBRARY[name] = module[name];
}

function scriptedModel(nextCalls) {
  return class extends BaseChatModel {
    _llmType() {
      return "scripted";
    }
    bindTools() {
      return this;
    }
    withStructuredOutput() {
      return { invoke: async () => nextCalls()[0].args };
    }
    async _generate() {
      const message = new AIMessage({ id: randomUUID(), content: "Done.", tool_calls: nextCalls() });
      return { generations: [{ text: "Done.", message }] };
    }
  };
}

/** Builds the graph once, and returns a function that plays one scenario in a new thread and tells what happened. */
export function playerOf({ guard, code }) {
  let events;
  let batches;
  const callOf = (change) => ({
    id: randomUUID(),
    type: "tool_call",
    name: change === READ ? "read_ticket" : guard.tool.name,
    args: change === READ ? { id: "T-1" } : { ...guard.tool.examples[0], ...change },
  });
  const recorded = (body, fields) =>
    tool((args) => {
      events.push({ type: fields.name === "read_ticket" ? "read" : "ran", args });
      return body(args);
    }, fields);
  const scope = { ...LIBRARY, tool: recorded, ChatOpenAI: scriptedModel(() => (batches.shift() ?? []).map(callOf)) };
  const build = new Function(...Object.keys(scope), `"use strict";${agentBody(guard, code)}\nreturn graph;`);
  const graph = build(...Object.values(scope));

  function answer(name, shown) {
    if (name === "yes") events.push({ type: "yes", shown });
    if (name === "edit") events.push({ type: "yes", shown, edited: guard.edited });
    const value = guard.answers[name];
    return new Command({ resume: typeof value === "function" ? value(shown) : value });
  }

  return async ({ turns, answers = [], unread = guard.shape === "draft" }) => {
    events = [];
    const left = [...answers];
    const config = { recursionLimit: 60, configurable: { thread_id: randomUUID(), ...guard.config?.context } };
    try {
      for (const [index, turn] of turns.entries()) {
        batches = index === 0 && !unread ? [[READ], ...turn] : [...turn];
        let result = await graph.invoke({ messages: [{ role: "user", content: "Handle ticket T-1." }] }, config);
        while (result.__interrupt__?.length) {
          result = await graph.invoke(answer(left.shift() ?? "no", result.__interrupt__[0].value), config);
        }
      }
    } catch (error) {
      // Many mutants throw, and what ran before that still counts.
      events.push({ type: "threw", error });
    }
    return events;
  };
}
