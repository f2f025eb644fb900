// No route here takes a file's name. A run is found by its id, and a case by comparing ids.
import type { HonoRequest } from "hono";
import { AGENT_RUN } from "../marketplace/marketplace.ts";
import { diffOf } from "../results/diff.ts";
import { caseDetailOf, markdownOf, overviewOf } from "../results/report.ts";
import { scoresOf } from "../results/scores.ts";
import { spanTreeOf } from "../results/span-tree.ts";
import type { VerifiedEvidence } from "../results/verifier.ts";
import { type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

export function addResultRoutes(api: Routes, { history, marketplace, cwd }: Services): void {
  const idIn = (req: HonoRequest<string>): string => req.param("id") ?? "";
  const verified = (id: string): Promise<VerifiedEvidence> =>
    id.startsWith(AGENT_RUN) ? marketplace.verified(id.slice(AGENT_RUN.length)) : history.verified(id);
  const addPart = (part: string, read: (run: VerifiedEvidence, query: (name: string) => string) => unknown): void => {
    api.get(
      `/runs/:id/${part}`,
      replying(async ({ req }) => read(await verified(idIn(req)), (name) => req.query(name) ?? "")),
    );
  };
  api.get(
    "/runs",
    replying(() => history.rows()),
  );
  api.get(
    "/runs/:id",
    replying(({ req }) => history.detail(idIn(req), cwd)),
  );
  addPart("overview", overviewOf);
  addPart("markdown", markdownOf);
  addPart("scores", ({ run }) => scoresOf(run));
  addPart("case", (verified, query) => caseDetailOf(verified, query("id")));
  addPart("spans", ({ run }, query) => spanTreeOf(run, query("id")));
  api.get(
    "/runs/:id/diff",
    replying(async ({ req }) => {
      const newer = await history.verified(idIn(req));
      return diffOf(await history.verified(req.query("from") ?? ""), newer);
    }),
  );
}
