// Turns the JSON Schemas into self-contained copies, TypeScript types and standalone validators.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import standaloneCode from "ajv/dist/standalone/index.js";
import { compile } from "json-schema-to-typescript";

const source = new URL("../packages/contract/schemas/", import.meta.url);
const target = new URL("../packages/contract/src/generated/", import.meta.url);
const COMMON = "common.schema.json";

const read = (file) => JSON.parse(readFileSync(new URL(file, source), "utf8").replaceAll(`"${COMMON}#`, '"#'));
const write = (file, text) => writeFileSync(new URL(file, target), text);
const common = read(COMMON).$defs;

/** Copies in the shared definitions that a schema uses, so that an editor needs only the one file. */
function selfContained(schema) {
  const used = [...JSON.stringify(schema).matchAll(/"#\/\$defs\/(\w+)"/g)].map(([, name]) => name);
  const missing = used.filter((name) => !schema.$defs?.[name]);
  if (missing.length === 0) return schema;
  const added = Object.fromEntries(missing.map((name) => [name, common[name]]));
  return selfContained({ ...schema, $defs: { ...schema.$defs, ...added } });
}

async function types(schemas, more = {}) {
  const $defs = {};
  for (const { $defs: inner, $schema: _dialect, title, ...root } of schemas)
    Object.assign($defs, inner, { [title]: root });
  $defs.Json = { tsType: "null | boolean | number | string | Json[] | JsonObject" };
  $defs.JsonObject = { tsType: "{ [key: string]: Json }" };
  // The generator makes a numbered copy of a type for each reference that has a description.
  const plain = JSON.parse(JSON.stringify($defs), (_key, node) =>
    node?.$ref ? { ...node, $ref: undefined, tsType: node.$ref.split("/").pop() } : node,
  );
  const options = { bannerComment: "", unreachableDefinitions: true, ignoreMinAndMaxItems: true, format: false };
  const root = JSON.parse(JSON.stringify({ type: "object", additionalProperties: false, $defs: plain }));
  const text = await compile(root, "Schemas", { ...options, ...more });
  return text.replace(/export interface Schemas \{\s*\}/, "").replace(/^ \* (This interface was|via the).*\n/gm, "");
}

function validators(schemas, more = {}) {
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    discriminator: true,
    ownProperties: true,
    code: { source: true, formats: Ajv._`formats` },
    formats: { "date-time": () => true },
    ...more,
  });
  for (const schema of schemas) ajv.addSchema(schema, schema.title);
  const code = standaloneCode(ajv, Object.fromEntries(schemas.map(({ title }) => [title, title])));
  return asFactory(code);
}

/** Leaves the code with nothing to require: formats come in as an argument, and ajv's one helper is inlined. */
function asFactory(code) {
  const body = code
    .replaceAll('require("ajv/dist/runtime/ucs2length").default', "(text) => [...text].length")
    // Telling whether a string is empty needs no count of its code points, which would dominate a large file.
    .replace(/\bfunc\d+\((data\d*)\) < 1\)/g, "$1.length < 1)");
  const left = /require\("[^"]*"\)/.exec(body);
  if (left) throw new Error(`The validators would need ${left[0]} at run time. Inline it in asFactory().`);
  return `"use strict";\nmodule.exports = (formats) => {\nconst exports = {};\n${body}\nreturn exports;\n};\n`;
}

function declarations(schemas) {
  const names = schemas.map(({ title }) => JSON.stringify(title)).join(" | ");
  return `declare function create(formats: object): Record<${names}, (value: unknown) => boolean>;\nexport = create;\n`;
}

mkdirSync(new URL("schemas/", target), { recursive: true });
const files = readdirSync(source).filter((file) => file.endsWith(".json") && file !== COMMON);
const schemas = files.map((file) => selfContained(read(file)));
for (const [index, file] of files.entries()) write(`schemas/${file}`, `${JSON.stringify(schemas[index], null, 2)}\n`);
write("types.ts", await types(schemas));
write("validators.cjs", validators(schemas));
write("validators.d.cts", declarations(schemas));

// These describe messages between the product's own processes. They are not published, and their validators are kept
// apart so that the standalone commands do not bundle them. Each stops at its first error, as the sender may be hostile.
const internal = readdirSync(new URL("internal/", source)).map((file) => selfContained(read(`internal/${file}`)));
write("internal-types.ts", await types(internal, { additionalProperties: false }));
write("internal-validators.cjs", validators(internal, { allErrors: false, verbose: false, messages: false }));
write("internal-validators.d.cts", declarations(internal));
