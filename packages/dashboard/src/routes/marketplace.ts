import { agentRunRequest, manifestRequest } from "../api/requests.ts";
import { bodyOf, type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

export function addMarketplaceRoutes(api: Routes, { marketplace }: Services): void {
  api.get(
    "/marketplace",
    replying(() => marketplace.view()),
  );
  api.post(
    "/marketplace/agents",
    replying(async (context) => marketplace.register((await bodyOf(context, manifestRequest)).manifest)),
  );
  api.post(
    "/marketplace/runs",
    replying(async (context) => marketplace.queue(await bodyOf(context, agentRunRequest))),
  );
  api.get(
    "/marketplace/runs/:id",
    replying(({ req }) => marketplace.row(req.param("id") ?? "")),
  );
}
