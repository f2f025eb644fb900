// The dashboard's HTTP app. Every request, the page's too, passes the checks here before it reaches a route.
import { InputError } from "@trust-boundary/contract";
import { assertOwnSite, assertSameOrigin, inlinePage, refusal, tokenChecker } from "@trust-boundary/operator/http";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { TOKEN_VARIABLE } from "./access.ts";
import type { Reply } from "./api/views.ts";
import * as bundle from "./generated/page.ts";
import { problemsOf } from "./jobs/problems.ts";
import { addDatasetRoutes } from "./routes/dataset.ts";
import { addJobRoutes } from "./routes/jobs.ts";
import { addMarketplaceRoutes } from "./routes/marketplace.ts";
import { addPolicyRoutes } from "./routes/policy.ts";
import type { Env, Routes } from "./routes/reply.ts";
import { addResultRoutes } from "./routes/results.ts";
import type { Services } from "./routes/services.ts";
import { addStateRoutes } from "./routes/state.ts";

const ROUTE_GROUPS = [
  addStateRoutes,
  addPolicyRoutes,
  addDatasetRoutes,
  addJobRoutes,
  addResultRoutes,
  addMarketplaceRoutes,
];

const PAGE = inlinePage({ title: "Trust boundary", noscript: "The dashboard needs its script.", bundle });

function respondToError(error: Error, context: Context<Env>): Response {
  const reply: Reply<never> = { outcome: "refused", problems: problemsOf(error) };
  if (!(error instanceof HTTPException)) return context.json(reply, error instanceof InputError ? 200 : 500);
  if (error.status === 401) context.header("WWW-Authenticate", "Bearer");
  return context.json(reply, error.status);
}

/** A browser can open the page only with the token in its address. For all else it is in a header, which no link sets. */
function credentialsOf({ req }: Context<Env>): string | undefined {
  return req.method === "GET" && req.path === "/" ? `Bearer ${req.query("token") ?? ""}` : req.header("authorization");
}

export function createApp(services: Services, token: string, isShared = false): Routes {
  const accessOf = tokenChecker(token, {});
  const app = new Hono<Env>();
  app.use((context, next) => {
    for (const [name, value] of Object.entries(PAGE.headers)) context.header(name, value);
    (isShared ? assertSameOrigin : assertOwnSite)(context);
    if (!accessOf(credentialsOf(context)))
      throw refusal(
        401,
        isShared
          ? `The token is missing or wrong. Open /?token= followed by the value of ${TOKEN_VARIABLE}.`
          : "The token is missing or wrong. Open the address that trust-boundary ui printed.",
      );
    return next();
  });
  app.get("/", (context) => context.html(PAGE.html));
  const api = new Hono<Env>();
  for (const addRoutes of ROUTE_GROUPS) addRoutes(api, services);
  app.route("/api", api);
  app.notFound((context) => respondToError(refusal(404, "No such route."), context));
  app.onError(respondToError);
  return app;
}
