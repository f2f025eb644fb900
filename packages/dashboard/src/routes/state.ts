import { basename } from "node:path";
import { counted } from "@trust-boundary/contract";
import { resetRequest } from "../api/requests.ts";
import type { DashboardState } from "../api/views.ts";
import { configViewOf } from "../policy/view.ts";
import { bodyOf, type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

function stateOf({ cwd, config, jobs, data, traceStore }: Services): DashboardState {
  return {
    project: basename(cwd),
    config: configViewOf(config),
    job: jobs.latest,
    dataRevision: data.revision,
    traceStore,
  };
}

/** The config comes first. If it cannot be edited, nothing at all is removed. */
function reset({ jobs, requirements, dataset, history }: Services): string {
  jobs.assertIdle();
  const added = requirements.removeAdded();
  dataset.clear();
  const runs = history.clear();
  jobs.forget();
  return `Removed the dataset, ${counted(runs, "run")} and ${counted(added, "test requirement")}.`;
}

export function addStateRoutes(api: Routes, services: Services): void {
  api.get(
    "/state",
    replying(() => stateOf(services)),
  );
  api.post(
    "/reset",
    replying(async (context) => {
      await bodyOf(context, resetRequest);
      return reset(services);
    }),
  );
}
