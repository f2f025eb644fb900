// Checks that a tool's spec can be honoured as it is written.
import { type Issue, quote, suggest } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { items } from "@trust-boundary/project";
import { BUILT_INS, builtInNamed } from "../tools/built-ins.ts";
import { connectionIssues } from "../tools/connection.ts";
import { WEATHER_FIXTURE } from "../tools/weather.ts";
import type { Catalog } from "./catalog.ts";
import { inputSchemaIssues } from "./check-input-schema.ts";
import { issueIf } from "./check-references.ts";
import { at, type Document, textAt } from "./documents.ts";

const RISKS = ["read", "write", "destructive"];

function builtInIssues(spec: unknown): Issue[] {
  const handler = at(spec, "handler");
  if (handler === undefined) return [{ path: [], message: '"handler" is missing. A builtin tool needs one.' }];
  if (typeof handler !== "string") return [];
  const builtIn = builtInNamed(handler);
  if (!builtIn)
    return issueIf(["handler"], `${quote(handler)} is not built in. ${suggest(handler, Object.keys(BUILT_INS))}`);
  const { risk, argument } = builtIn;
  const declared = RISKS.indexOf(textAt(spec, "risk") ?? "");
  // A lower risk would get a shell past a policy that forbids it.
  const isUnderstated = declared >= 0 && declared < RISKS.indexOf(risk);
  const schema = at(spec, "inputSchema");
  const isUnnamed = argument !== undefined && isObject(schema) && at(schema, "properties", argument) === undefined;
  return [
    ...issueIf(["risk"], isUnderstated && `${handler} has the risk ${risk}. Write that here.`),
    ...issueIf(["inputSchema"], isUnnamed && `${handler} takes "${argument}". Add it to the properties.`),
  ];
}

function remoteIssues(spec: unknown, type: "http" | "mcp"): Issue[] {
  const connection = at(spec, "connection");
  if (connection === undefined) return [{ path: [], message: `"connection" is missing. An ${type} tool needs one.` }];
  // In the other modes nothing connects, so the connection may be in another runner's form.
  if (at(spec, "evaluation", "mode") !== "readonly-live" || !isObject(connection)) return [];
  const required = items(at(spec, "inputSchema", "required"));
  return connectionIssues(connection, { type, required, hasProfile: at(spec, "credentialProfile") !== undefined }).map(
    ({ path, message }) => ({ path: ["connection", ...path], message }),
  );
}

export function toolIssues({ value }: Document, catalog: Catalog): Issue[] {
  const spec = at(value, "spec");
  const [type, risk, schema] = [at(spec, "type"), textAt(spec, "risk"), at(spec, "inputSchema")];
  const fixture = textAt(spec, "evaluation", "fixture");
  const isLiveWrite = at(spec, "evaluation", "mode") === "readonly-live" && RISKS.indexOf(risk ?? "") > 0;
  const issues = [
    ...(type === "builtin" ? builtInIssues(spec) : []),
    ...(type === "http" || type === "mcp" ? remoteIssues(spec, type) : []),
    ...(isObject(schema) ? inputSchemaIssues(schema, ["inputSchema"]) : []),
    ...issueIf(
      ["evaluation", "mode"],
      isLiveWrite && `readonly-live is for the risk read, and this tool's is ${risk}. Use mock.`,
    ),
    ...issueIf(
      ["evaluation", "fixture"],
      fixture && fixture !== WEATHER_FIXTURE && catalog.whyMissing("fixture", fixture),
    ),
  ];
  return issues.map(({ path, message }) => ({ path: ["spec", ...path], message }));
}
