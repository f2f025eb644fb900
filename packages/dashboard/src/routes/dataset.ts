import type { Config } from "@trust-boundary/contract";
import { caseRequest, customCase } from "../api/requests.ts";
import { bodyOf, type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

export function addDatasetRoutes(api: Routes, { dataset, config }: Services): void {
  const current = (): Config => config.require().config;
  api.get(
    "/dataset",
    replying(() => dataset.view(current())),
  );
  api.post(
    "/dataset/generate",
    replying(() => dataset.generate(current())),
  );
  api.post(
    "/dataset/add",
    replying(async (context) => {
      const added = await bodyOf(context, customCase);
      dataset.add(current(), added);
    }),
  );
  api.post(
    "/dataset/remove",
    replying(async (context) => dataset.remove((await bodyOf(context, caseRequest)).id)),
  );
}
