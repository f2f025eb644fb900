// Checks a tool's untrusted fields against its `returns`. A scan makes up a field that is missing and trusts all the
// others, so a misspelt name hides the paths from the real field.
import { inputError, type Json, type ToolPolicy } from "@trust-boundary/contract";
import { isObject, parseContainer } from "@trust-boundary/evaluator";

/** Each field's keys, with a dot before each. JSON text is read as what it encodes. */
function fieldsIn(value: Json | undefined, path = ""): string[] {
  const data = typeof value === "string" ? parseContainer(value) : value;
  if (Array.isArray(data)) return data.flatMap((item) => fieldsIn(item, path));
  if (!isObject(data)) return [];
  return Object.entries(data).flatMap(([key, part]) => [`${path}.${key}`, ...fieldsIn(part, `${path}.${key}`)]);
}

function hasField(returns: Json | undefined, name: string): boolean {
  return fieldsIn(returns).some((field) => field.endsWith(`.${name}`));
}

function lackedFields({ untrusted, returns }: ToolPolicy): string[] {
  return Array.isArray(untrusted) ? untrusted.filter((name) => !hasField(returns, name)) : [];
}

function quoted(names: string[]): string {
  return names.map((name) => JSON.stringify(name)).join(", ");
}

/** What is wrong, if `returns` has fields and an untrusted one is not among them. */
export function fieldFault(tool: ToolPolicy): string | undefined {
  const lacked = lackedFields(tool);
  if (lacked.length === 0 || fieldsIn(tool.returns).length === 0) return undefined;
  return `has no ${quoted(lacked)} in its \`returns\`, and each field that is not named is trusted. Correct the untrusted fields, or \`returns\` in the file.`;
}

export function fieldWarning(tool: ToolPolicy): string | undefined {
  const [fault, lacked] = [fieldFault(tool), lackedFields(tool)];
  if (fault) return `This tool ${fault}`;
  if (lacked.length === 0) return undefined;
  return `No \`returns\` shows ${quoted(lacked)}, so a scan cannot notice a wrong name. Give \`returns\` its real shape in the file.`;
}

/** Splits typed names at spaces, unless `returns` has such a key. Throws if it lacks one of them. */
export function checkedFields(tool: ToolPolicy, typed: string[]): string[] {
  const untrusted = [...new Set(typed.flatMap((name) => (hasField(tool.returns, name) ? name : name.split(/\s+/))))];
  const fault = fieldFault({ ...tool, untrusted });
  if (fault) throw inputError(tool.name, fault);
  return untrusted;
}
