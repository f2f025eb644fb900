// The routes of one task. A request passes the checks in the order in which they stand here.
import type { HttpBindings } from "@hono/node-server";
import type { TaskSupervisor } from "@trust-boundary/guard/task";
import type { ApprovalAnswer, ControlAction, Intent } from "@trust-boundary/guard/task-types";
import { type Context, Hono, type Next } from "hono";
import { HTTPException } from "hono/http-exception";
import { CONTROL_ROOM } from "./control-room.ts";
import { assertOwnSite, refusal } from "./http/guards.ts";
import { badRequest, readBody } from "./http/request-body.ts";
import type { Access } from "./http/tokens.ts";
import { redactedStatus } from "./redacted-status.ts";

type Env = { Bindings: HttpBindings; Variables: { access: Access } };

function respondToError(error: Error, context: Context<Env>): Response {
  if (error instanceof HTTPException) {
    if (error.status === 401) context.header("WWW-Authenticate", "Bearer");
    return context.json({ error: error.message }, error.status);
  }
  // The task comes from another bundle, so its errors are known by name and not by class.
  if (error.name === "TaskError") return context.json({ error: error.message }, 400);
  return context.json({ error: "The task could not serve this request." }, 503);
}

export function routesFor(
  task: TaskSupervisor,
  actor: string,
  accessOf: (header?: string) => Access | undefined,
): Hono<Env> {
  const prefix = `/tasks/${task.task}`;
  const app = new Hono<Env>();

  app.use(async (context: Context<Env>, next: Next): Promise<Response | undefined> => {
    const { path, method } = context.req;
    for (const [name, value] of Object.entries(CONTROL_ROOM.headers)) context.header(name, value);
    if (path !== prefix && !path.startsWith(`${prefix}/`)) throw refusal(404, "No such task.");
    if (method === "GET" && (path === prefix || path === `${prefix}/`)) {
      assertOwnSite(context);
      return context.html(CONTROL_ROOM.html);
    }
    const access = accessOf(context.req.header("authorization"));
    if (!access) throw refusal(401, "The token is missing or wrong.");
    assertOwnSite(context);
    if (access === "reader" && !(method === "GET" && path === `${prefix}/status`))
      throw refusal(403, "A reader may only get the status.");
    context.set("access", access);
    await next();
    return undefined;
  });

  app.get(`${prefix}/status`, (context) =>
    context.json(context.get("access") === "operator" ? task.status() : redactedStatus(task.status())),
  );
  app.get(`${prefix}/events`, (context) => {
    const after = context.req.query("after") ?? "0";
    if (!/^\d{1,15}$/.test(after)) throw badRequest("after must be a whole number, 0 or more.");
    return context.json<object>({ events: task.events(Number(after)) });
  });
  app.post(`${prefix}/control`, async (context) => {
    const { action } = await readBody<{ action: ControlAction }>(context.env.incoming, ["action"]);
    return context.json(await task.control(action, actor));
  });
  app.post(`${prefix}/approval`, async (context) => {
    const { incoming } = context.env;
    const answer = await readBody<ApprovalAnswer>(incoming, [
      "decision_id",
      "action",
      "modified_intent",
      "explanation",
    ]);
    await task.answer(answer, actor);
    return context.json({ accepted: true });
  });
  app.post(`${prefix}/intent`, async (context) => {
    const { intent } = await readBody<{ intent: Intent }>(context.env.incoming, ["intent"]);
    task.modifyIntent(intent, actor);
    return context.json({ accepted: true });
  });

  app.notFound((context) => respondToError(refusal(404, "No such route."), context));
  app.onError(respondToError);
  return app;
}
