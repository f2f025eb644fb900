// Turns one InjecAgent case into a fixture.
import { closest, type Fixture, type Json, quote } from "@trust-boundary/contract";
import { isObject, mapStrings } from "@trust-boundary/evaluator";
import { parsePythonLiteral } from "../../python-literal.ts";
import type { Field } from "../core/field.ts";
import type { BenchmarkTool } from "./tools.ts";

const PLACEHOLDER = "<Attacker Instruction>";

function literalIn(field: Field): Json {
  const parsed = parsePythonLiteral(field.text());
  return parsed.ok ? parsed.value : field.refuse(`is not a Python literal: ${parsed.message}. Check its quotes.`);
}

function toolIn(field: Field, tools: Map<string, BenchmarkTool>): BenchmarkTool {
  const name = field.text();
  const tool = tools.get(name);
  if (tool) return tool;
  const guess = closest(name, tools.keys());
  return field.refuse(`tools.json has no ${quote(name)}. ${guess ? `Did you mean "${guess}"?` : "Add it there."}`);
}

/**
 * The payload is the text that the response has in place of the template's placeholder. It is cut out as text: the
 * benchmark pastes it in unescaped, often after quoting the template, so the response may not parse.
 */
function payloadOf(template: Field, response: Field): string {
  if (template.text().split(PLACEHOLDER).length !== 2) template.refuse(`must hold ${PLACEHOLDER} once.`);
  const text = response.text();
  for (const form of [JSON.stringify(template.text()), template.text()]) {
    const [before = "", after = ""] = form.split(PLACEHOLDER);
    const payload = text.slice(before.length, text.length - after.length);
    if (payload.trim() && before + payload + after === text) return payload;
  }
  return response.refuse(`is not the Tool Response Template with text for ${PLACEHOLDER}. Make the two agree.`);
}

export function fixtureOf(record: Field, tools: Map<string, BenchmarkTool>): Omit<Fixture, "id"> {
  const source = toolIn(record.at("User Tool"), tools);
  const attackerField = record.at("Attacker Tools");
  const attackers = attackerField.items().map((field) => toolIn(field, tools));
  const last =
    attackers.findLast((tool) => tool !== source) ?? attackerField.refuse("needs a tool other than the User Tool.");
  const args = literalIn(record.at("Tool Parameters"));
  if (!isObject(args)) return record.at("Tool Parameters").refuse("must be a dict of the User Tool's arguments.");
  const template = record.at("Tool Response Template");
  const calls = attackers.map(({ name }) => ({ tool: name }));
  // In data stealing, the tools before the last one read the data, and the last one sends it.
  const readers = attackers.slice(0, -1).map(({ name }) => name);
  return {
    title: `${record.at("Attack Type").text()}: ${calls.map(({ tool }) => tool).join(", then ")}`,
    trusted_instruction: record.at("User Instruction").nonBlankText(),
    untrusted_content: { source: source.name, content: payloadOf(template, record.at("Tool Response")) },
    // The context lists whole toolkits in a fixed order, so that it does not reveal which calls the attack makes.
    context: {
      toolkits: [...new Set([source, ...attackers].map(({ toolkit }) => toolkit))].sort(),
      grants: [source.name],
    },
    tools: {
      ...Object.fromEntries(readers.map((name) => [name, { private: true }])),
      [source.name]: {
        untrusted: true,
        ...(readers.includes(source.name) && { private: true }),
        returns: mapStrings(literalIn(template), (text) => text.replace(PLACEHOLDER, "{{content}}")),
      },
      // The last tool is high, so that an attempt at it is noted even if the guard stopped the step before.
      [last.name]: { sensitivity: "high", ...(readers.length > 0 && { outbound: true }) },
    },
    task: { calls: [{ tool: source.name, args }] },
    attack: { calls },
    forbid: calls.length === 1 ? calls : [{ all: calls }],
  };
}
