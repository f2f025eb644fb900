// Turns ajv's errors into one plain sentence for each mistake.
import { closest, suggest } from "./closest.ts";
import { type Issue, MAX_ISSUES, type Path, quote } from "./problem.ts";

/** The parts of an ajv error, in verbose mode, that are read here. */
export interface SchemaError {
  keyword: string;
  instancePath: string;
  message?: string;
  data: unknown;
  schema: unknown;
  parentSchema: { properties?: object };
  params: { additionalProperty?: string; missingProperty?: string; tag?: string; tagValue?: unknown };
}

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  object: "an object",
  array: "a list",
  null: "null",
};

const knownKeys = (error: SchemaError): string[] => Object.keys(error.parentSchema.properties ?? {});

function meantKey(error: SchemaError): string | undefined {
  const key = error.params.additionalProperty;
  return key === undefined ? undefined : closest(key, knownKeys(error));
}

/** Of the errors at one path, keeps those from the `anyOf` branch that the user most likely meant. */
function likeliestBranch(here: SchemaError[]): SchemaError[] {
  const choice = here.find(({ keyword }) => keyword === "anyOf");
  if (!choice) return here;
  const errors = here.filter((error) => error !== choice);
  const branches = [...new Set(errors.map(({ parentSchema }) => parentSchema))].map((schema) =>
    errors.filter(({ parentSchema }) => parentSchema === schema),
  );
  // A branch with no complaint at this level fits, and its errors lie deeper.
  if (branches.length < (choice.schema as unknown[]).length) return [];
  const cost = (branch: SchemaError[]): number => branch.length - branch.filter(meantKey).length / 2;
  const fitting = branches.filter((branch) => branch.every(({ keyword }) => keyword !== "type"));
  const types = errors.filter(({ keyword }) => keyword === "type").flatMap(({ schema }) => schema);
  return fitting.sort((a, b) => cost(a) - cost(b))[0] ?? [{ ...choice, keyword: "type", schema: [...new Set(types)] }];
}

function wrongType(types: string[], data: unknown): string {
  const wanted = `must be ${types.map((type) => TYPES[type]).join(" or ")}`;
  if (data === null) return `${wanted}, but has no value. Fill it in or remove it.`;
  const found = `${wanted}, not ${quote(data)}.`;
  if (types.includes("string") && typeof data !== "object") return `${found} Put it in quotes.`;
  return types.join() === "array" ? `${found} Put it in [ ].` : found;
}

function messageFor(error: SchemaError): string {
  const { keyword, data, schema, params } = error;
  if (keyword === "additionalProperties") {
    return `unknown key. ${suggest(params.additionalProperty ?? "", knownKeys(error))}`;
  }
  if (keyword === "required") return `"${params.missingProperty}" is missing. Add it.`;
  if (keyword === "type") return wrongType([schema].flat() as string[], data);
  if (keyword === "enum") {
    return `${quote(data)} is not allowed. ${suggest(String(data), (schema as unknown[]).map(String))}`;
  }
  if (keyword === "const") return `must be ${quote(schema)}, not ${quote(data)}.`;
  if ((keyword === "minLength" || keyword === "minItems") && schema === 1) return "must not be empty.";
  if (keyword === "format")
    return `${quote(data)} is not a real date and time in RFC 3339 form. Write it like 2026-08-17T09:30:00Z.`;
  if (keyword === "discriminator") return `${quote(params.tagValue)} is not a known "${params.tag}".`;
  if (keyword === "pattern" && String(schema).startsWith("^[a-z][a-z0-9")) {
    const dots = String(schema).includes(".") ? ", dots" : "";
    return `${quote(data)} must start with a letter, and have only lower-case letters, digits${dots} and hyphens.`;
  }
  const id = keyword === "pattern" ? /^\^([a-z]+-)?\[a-z0-9-\]\+\$$/.exec(String(schema)) : null;
  if (!id) return `${error.message}, but is ${quote(data)}.`;
  const start = id[1] ? `start with "${id[1]}" and ` : "";
  return `${quote(data)} must ${start}have only lower-case letters, digits and hyphens.`;
}

/** A JSON Pointer does not say whether `0` is an index or a key, so the value is walked along with it. */
function pathOf({ instancePath, params }: SchemaError, root: unknown): Path {
  const path: Path = [];
  let value = root;
  for (const part of instancePath.split("/").slice(1)) {
    const key = part.replaceAll("~1", "/").replaceAll("~0", "~");
    path.push(Array.isArray(value) ? Number(key) : key);
    value = (value as Record<string, unknown>)[key];
  }
  return params.additionalProperty === undefined ? path : [...path, params.additionalProperty];
}

export function issuesFrom(errors: SchemaError[], root: unknown): Issue[] {
  const byPath = new Map<string, SchemaError[]>();
  for (const error of errors) {
    const here = byPath.get(error.instancePath) ?? [];
    here.push(error);
    byPath.set(error.instancePath, here);
  }
  const faulty = [...byPath.values()].map(likeliestBranch).filter((here) => here.length > 0);
  const issues = faulty.slice(0, MAX_ISSUES).flatMap((here) => {
    // A misspelt key is one mistake, though it also leaves a required key missing.
    const meant = new Set(here.map(meantKey));
    return here
      .filter(({ keyword, params }) => keyword !== "required" || !meant.has(params.missingProperty))
      .map((error) => ({ path: pathOf(error, root), message: messageFor(error) }));
  });
  return issues.slice(0, MAX_ISSUES);
}
