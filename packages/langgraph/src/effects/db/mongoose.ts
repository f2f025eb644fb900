// Mongoose copies a document's fields by its schema before any code reads one, so the shape has to come from there.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { onRequired } from "../../core/libraries.ts";
import { intercept } from "../../core/wrap.ts";
import { DATE, plainValueOf, SLOT } from "../fields.ts";

export const OBJECT_ID = "000000000000000000000001";
/** A schema may contain itself. */
const MAX_DEPTH = 4;

interface SchemaType {
  instance?: string;
  enumValues?: Json[];
  schema?: Schema;
  /** The type of a list's items, under its names before and since version 9. */
  caster?: SchemaType;
  embeddedSchemaType?: SchemaType;
}

interface Schema {
  paths: Record<string, SchemaType>;
}

const schemas = new Map<string, Schema>();

function shapeOfType(type: SchemaType, name: string, depth: number): Json | undefined {
  const item = type.embeddedSchemaType ?? type.caster;
  const inner = type.schema && (depth < MAX_DEPTH ? shapeOfSchema(type.schema, depth + 1) : {});
  if (type.instance === "Array") return [inner ?? (item && shapeOfType(item, name, depth)) ?? SLOT];
  if (inner) return inner;
  const plain = plainValueOf(name, []);
  const byInstance: Record<string, Json> = {
    String: type.enumValues?.[0] ?? (typeof plain === "string" && plain !== DATE ? plain : SLOT),
    Number: 1,
    Boolean: plain !== false,
    Date: DATE,
    ObjectId: OBJECT_ID,
    Mixed: {},
    Map: { key: SLOT },
  };
  return byInstance[type.instance ?? ""];
}

function shapeOfSchema({ paths }: Schema, depth: number): JsonObject {
  const shape: JsonObject = {};
  for (const [path, type] of Object.entries(paths)) {
    const parents = path.split(".");
    const name = parents.pop() as string;
    const value = path.includes("$*") ? undefined : shapeOfType(type, name, depth);
    if (value === undefined) continue;
    let holder = shape;
    for (const parent of parents) {
      holder[parent] ??= {};
      holder = holder[parent] as JsonObject;
    }
    holder[name] = value;
  }
  return shape;
}

/** The shape that a document of this collection starts from. */
export function documentShape(collection: string): JsonObject {
  const schema = schemas.get(collection);
  return schema ? shapeOfSchema(schema, 0) : { _id: OBJECT_ID };
}

export function watchMongooseModels(): void {
  onRequired(/\/mongoose\/lib\/model\.js$/, (Model) => {
    intercept(Model as object, "compile", function (compile, ...args) {
      const model = compile.apply(this, args) as { schema: Schema; collection: { name: string } };
      schemas.set(model.collection.name, model.schema);
      return model;
    });
  });
}
