// Words the request for a tool as a person would put it, with no model: "What's the weather in Lisbon?"
import { digest, type ToolPolicy } from "@trust-boundary/contract";
import { actionOfTool } from "./action.ts";
import { phraseOf } from "./phrase.ts";
import { fillSlots } from "./slots.ts";
import { isPlural, LOOKUP_VERBS } from "./words.ts";

function orders(order: string): string[] {
  return [
    `Please ${order}.`,
    `Could you ${order}?`,
    `I need you to ${order}.`,
    `Can you ${order}, please?`,
    `I'd like you to ${order}.`,
    `Would you ${order}?`,
  ];
}

function lookups(thing: string): string[] {
  return [`Please look up ${thing}.`, `Can you show me ${thing}?`, `I'd like to see ${thing}.`];
}

function questions(thing: string, isMany: boolean): string[] {
  return [`${isMany ? "What are" : "What's"} ${thing}?`, `Could you tell me ${thing}?`, `I need to know ${thing}.`];
}

function wordingsOf(tool: ToolPolicy): string[] {
  const action = actionOfTool(tool);
  const { text, isNamed } = phraseOf(action, tool.examples?.[0]);
  if (text === "") return orders(action.verb.replace("lookup", "look it up"));
  if (!LOOKUP_VERBS.has(action.verb) || (action.verb === "return" && action.article === undefined))
    return orders(`${action.verb} ${text}`);
  const isAskable = !isNamed && text.startsWith("the ");
  return [...(isAskable ? questions(text, isPlural(action.object.at(-1))) : []), ...lookups(text)];
}

/** Successive values of `variant` go through a tool's wordings, from a start that differs from tool to tool. */
export function requestFor(tool: ToolPolicy, variant: number): string {
  const { name, requests, examples } = tool;
  if (requests) return fillSlots(requests[variant % requests.length] as string, examples?.[0]);
  const wordings = wordingsOf(tool);
  const start = Number.parseInt(digest(name).slice(0, 4), 16);
  return wordings[(start + variant) % wordings.length] as string;
}
