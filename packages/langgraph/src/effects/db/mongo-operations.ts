// What a call to a MongoDB collection does. The text of a read is its keys, which hold its operators, and any
// JavaScript that it has the server run. Its other values are like the parameters of an SQL statement.
import type { Json } from "@trust-boundary/contract";
import { isObject, stringsIn } from "@trust-boundary/evaluator";
import { toJson } from "../../core/to-json.ts";
import type { Operation } from "./operation.ts";

const CODE = /^\$(where|function|accumulator)$/;
const WRITING_STAGE = /^\$(out|merge)$/;
const READ = /^(find|findOne|aggregate|distinct|count|countDocuments|estimatedDocumentCount)$/;
const GIVES_DOCUMENTS = /^(find\w*|aggregate|distinct|command)$/;

function textIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(textIn);
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, part]) => [
    key,
    ...(CODE.test(key) ? stringsIn(part ?? null) : textIn(part)),
  ]);
}

/** `given` has the call's arguments by name, without its options, which may hold a session. */
export function mongoOperation(collection: string, method: string, given: Record<string, unknown>): Operation {
  const text = Object.values(given).flatMap((value) => textIn(toJson(value)));
  const isRead = READ.test(method) && !text.some((key) => WRITING_STAGE.test(key));
  return {
    args: { collection, method, ...given, ...(isRead && { query: text.join(" ") }) },
    acts: isRead ? ["collection", "query"] : true,
    reads: GIVES_DOCUMENTS.test(method),
    about: `${method} ${collection}`,
  };
}
