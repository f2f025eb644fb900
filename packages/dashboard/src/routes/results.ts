// No route here takes a file's name. A run is found by its id, and a case by comparing ids.
import type { HonoRequest } from "hono";
import { diffOf } from "../results/diff.ts";
import type { VerifiedRun } from "../results/history.ts";
import { caseDetailOf, markdownOf, overviewOf } from "../results/report.ts";
import { scoresOf } from "../results/scores.ts";
import { spanTreeOf } from "../results/span-tree.ts";
import { type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

export function addResultRoutes(api: Routes, { history, cwd }: Services): void {
  const idIn = (req: HonoRequest<string>): string => req.param("id") ?? "";
  const addPart = (part: string, read: (run: VerifiedRun, query: (name: string) => string) => unknown): void => {
    api.get(
      `/runs/:id/${part}`,
      replying(async ({ req }) => read(await history.verified(idIn(req)), (name) => req.query(name) ?? "")),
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
  addPart("diff", async (newer, query) => diffOf(await history.verified(query("from")), newer));
}
