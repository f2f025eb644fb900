// How every route reads its body and gives its answer.
import type { HttpBindings } from "@hono/node-server";
import { badRequest, readJson } from "@trust-boundary/operator/http";
import type { Context, Handler, Hono } from "hono";
import type * as z from "zod";
import type { Reply } from "../api/views.ts";

export type Env = { Bindings: HttpBindings };
export type Routes = Hono<Env>;

export async function bodyOf<Body>(context: Context<Env>, schema: z.ZodType<Body>): Promise<Body> {
  const checked = schema.safeParse(await readJson(context.env.incoming));
  if (checked.success) return checked.data;
  const fields = checked.error.issues.map(({ path }) => path.join(".") || "the body");
  throw badRequest(`This is empty, too long or of the wrong kind: ${fields.join(", ")}.`);
}

/** Sends what `work` returns. An `InputError` that it throws becomes a refusal, in the app's error handler. */
export function replying(work: (context: Context<Env>) => unknown): Handler<Env> {
  return async (context) => {
    const reply: Reply<unknown> = { outcome: "ok", value: await work(context) };
    return context.json<object>(reply);
  };
}
