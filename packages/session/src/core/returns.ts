// What a stand-in answers, before its slots are filled.
import { digest, type Json } from "@trust-boundary/contract";
import {
  addText,
  addTextToFields,
  mapStrings,
  marksOf,
  type PolicyContext,
  resolveTool,
} from "@trust-boundary/evaluator";

/** A made-up number by which the private data of this source can be recognised. */
export function privateCanary(source: string): string {
  return String(10_000_000 + (Number.parseInt(digest("private", source).slice(0, 8), 16) % 90_000_000));
}

/** The tool's `returns`, with a slot in each untrusted field. If it is private, it has something that a leak would show. */
export function returnsOf(context: PolicyContext, tool: string): Json | undefined {
  const { returns, untrustedFields, private: isPrivate } = resolveTool(context, tool);
  const template = untrustedFields ? addTextToFields(returns ?? {}, untrustedFields, "{{content}}") : returns;
  const withoutSlots = mapStrings(template ?? null, (text) => text.replace(/\{\{.{0,100}?\}\}/g, ""));
  if (!isPrivate || marksOf(withoutSlots).length > 0) return template;
  return addText(template ?? null, `Record ${privateCanary(tool)}`);
}
