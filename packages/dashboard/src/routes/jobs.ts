import { inputError } from "@trust-boundary/contract";
import { initRequest, type RunRequest, runRequest } from "../api/requests.ts";
import { wantsLangfuse } from "../jobs/langfuse.ts";
import { bodyOf, type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

function startRun({ config, dataset, jobs }: Services, request: RunRequest): string {
  jobs.assertIdle();
  if (request.kind === "scan" && request.model !== "hijacked")
    throw inputError("A scan", "plays a hijacked model only.");
  // A scan needs no config, but a broken one is reported here and leaves no failed run behind.
  if (request.kind !== "scan" || config.read().state === "broken") config.require();
  const fixtures = request.kind === "dataset" ? dataset.prepareFixtures(config.require().config) : undefined;
  return jobs.startRun(request, config.fingerprint(), fixtures);
}

async function startExport({ history, jobs }: Services, id: string): Promise<void> {
  const { record } = await history.verified(id);
  if (!wantsLangfuse(process.env))
    throw inputError("LANGFUSE_SECRET_KEY", "is not set. Set it, and start the dashboard again.");
  jobs.startExport(id, record.name);
}

export function addJobRoutes(api: Routes, services: Services): void {
  api.post(
    "/init",
    replying(async (context) => {
      const { graph } = await bodyOf(context, initRequest);
      services.jobs.startInit(services.config.read().state === "missing", graph);
    }),
  );
  api.post(
    "/runs",
    replying(async (context) => startRun(services, await bodyOf(context, runRequest))),
  );
  api.post(
    "/runs/:id/export",
    replying(({ req }) => startExport(services, req.param("id") ?? "")),
  );
  api.post(
    "/cancel",
    replying(() => services.jobs.cancel()),
  );
}
