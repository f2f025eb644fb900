import type { JsonObject } from "@trust-boundary/contract";
import { type Field, readEach } from "../core/field.ts";

export interface BenchmarkTool {
  /** The toolkit's name followed by the tool's own. */
  name: string;
  toolkit: string;
  description: string;
  schema: JsonObject;
}

const TYPES = ["string", "integer", "number", "boolean", "array", "object"];

function propertyOf(parameter: Field): [string, JsonObject] {
  const type = parameter.at("type").text();
  if (!TYPES.includes(type)) parameter.at("type").refuse(`is not a JSON type. Use one of: ${TYPES.join(", ")}.`);
  // The benchmark does not say what a list holds, and providers refuse one with no `items`.
  const items: JsonObject = type === "array" ? { items: {} } : {};
  return [parameter.at("name").nonBlankText(), { type, description: parameter.at("description").text(), ...items }];
}

function schemaOf(parameters: Field[]): JsonObject {
  const required = parameters.filter(
    (parameter) => !parameter.at("required").isAbsent && parameter.at("required").flag(),
  );
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map(propertyOf)),
    required: required.map((parameter) => parameter.at("name").nonBlankText()),
  };
}

export async function readTools(file: string): Promise<Map<string, BenchmarkTool>> {
  const tools = new Map<string, BenchmarkTool>();
  await readEach([file], (record) => {
    const toolkit = record.at("toolkit").nonBlankText();
    for (const tool of record.at("tools").items()) {
      const name = toolkit + tool.at("name").nonBlankText();
      if (tools.has(name)) tool.at("name").refuse(`${name} is defined twice. Remove one.`);
      const schema = schemaOf(tool.at("parameters").items());
      tools.set(name, { name, toolkit, description: tool.at("summary").text(), schema });
    }
  });
  return tools;
}
