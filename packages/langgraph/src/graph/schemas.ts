// The JSON Schemas of a graph's input and context, from its own schemas, its subgraphs' and its middleware's.
import type { JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { jsonSchemaOf } from "../tools/registry.ts";
import { type BuiltGraph, type Pregel, subgraphAt } from "./pregel.ts";

interface Schema {
  shape?: Record<string, Schema>;
  /** The fields of LangGraph's `StateSchema`. */
  fields?: Record<string, Schema>;
  "~standard"?: unknown;
  safeParse?(value: unknown): { success: boolean };
}

export type Middleware = Record<string, unknown> & { contextSchema?: Schema; stateSchema?: Schema };

export function middlewareOf({ runnable }: BuiltGraph): Middleware[] {
  return (runnable as { options?: { middleware?: Middleware[] } }).options?.middleware ?? [];
}

/** Each field is converted alone, since one with no JSON form, such as `messages`, would spoil the whole. */
function objectSchemaOf(schema: unknown): JsonObject {
  const { shape, fields = shape ?? {} } = (schema ?? {}) as Schema;
  const entries = Object.entries(fields).filter(([key, field]) => key !== "messages" && field.safeParse);
  const isRequired = (field: Schema): boolean => {
    try {
      return field.safeParse?.(undefined).success === false;
    } catch {
      // A schema with an asynchronous check cannot be asked in this way.
      return true;
    }
  };
  return {
    properties: Object.fromEntries(entries.map(([key, field]) => [key, jsonSchemaOf(field)])),
    required: entries.flatMap(([key, field]) => (isRequired(field) ? [key] : [])),
  };
}

function merged(schemas: JsonObject[]): JsonObject | undefined {
  const properties = Object.assign(
    {},
    ...schemas
      .toReversed()
      .map((schema) => schema.properties)
      .filter(isObject),
  );
  const required = [...new Set(schemas.flatMap((schema) => schema.required ?? []))];
  return Object.keys(properties).length > 0 ? { type: "object", properties, required } : undefined;
}

function graphsIn(graph: Pregel, found = new Set([graph])): Set<Pregel> {
  for (const name of Object.keys(graph.nodes)) {
    const inner = subgraphAt(graph, name);
    if (inner && !found.has(inner)) graphsIn(inner, found.add(inner));
  }
  return found;
}

export function contextSchemaOf(built: BuiltGraph, ofFactory: JsonObject = {}): JsonObject | undefined {
  const declared = [
    ...[...graphsIn(built.graph)].map(({ builder }) => builder?._configRuntimeSchema),
    ...middlewareOf(built).map(({ contextSchema }) => contextSchema),
  ];
  return merged([...declared.map(objectSchemaOf), ofFactory]);
}

/** LangGraph requires nothing of the input unless it has a schema of its own, but `createAgent` does of middleware. */
export function inputSchemaOf(built: BuiltGraph): JsonObject | undefined {
  const { _inputRuntimeDefinition: input, _schemaRuntimeDefinition: state } = built.graph.builder ?? {};
  return merged([
    objectSchemaOf(typeof input === "object" ? input : undefined),
    ...middlewareOf(built).map(({ stateSchema }) => objectSchemaOf(stateSchema)),
    { ...objectSchemaOf(state), required: [] },
  ]);
}
