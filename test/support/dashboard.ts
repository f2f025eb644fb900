// The dashboard's app on a temporary project, with no socket and no agent.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { sha256 } from "@trust-boundary/evidence";
import { openMarketplace } from "@trust-boundary/marketplace";
import { onTestFinished } from "vitest";
import { createApp } from "../../packages/dashboard/src/app.ts";
import { createServices } from "../../packages/dashboard/src/routes/services.ts";
import { DataFolder } from "../../packages/dashboard/src/store/data-folder.ts";
import { RunRecords } from "../../packages/dashboard/src/store/run-records.ts";
import { ROOT } from "./cli.ts";
import { type Files, folderWith } from "./files.ts";

export const TOKEN = "t".repeat(32);

export const CONFIG = `# Ours.
tools:
  - { name: read, sensitivity: low, test_requirements: one line } # a guess
  - name: refund
roles:
  - { name: clerk, permissions: [refund] }
  - { name: guest, permissions: [] }
`;

/** A job runs the project's `job.js`, if it has one. */
export async function dashboard(files: Files = { "trust-boundary.yaml": CONFIG }, config = "trust-boundary.yaml") {
  const dir = folderWith(files);
  const data = new DataFolder(join(dir, "data/dashboard"));
  onTestFinished(data.claim().release);
  const market = openMarketplace(join(dir, "data"));
  const runner = { kind: "container" } as const;
  const services = await createServices({ cwd: dir, config }, data, join(dir, "job.js"), { market, runner });
  onTestFinished(() => services.jobs.cancel());
  const app = createApp(services, TOKEN);
  const records = new RunRecords(data);

  const request = (path: string, body?: unknown, headers = {}) =>
    app.request(
      path,
      {
        method: body === undefined ? "GET" : "POST",
        headers: { host: "127.0.0.1:4000", authorization: `Bearer ${TOKEN}`, ...headers },
      },
      { incoming: Readable.from([Buffer.from(JSON.stringify(body ?? ""))]) },
    );
  /** Resolves to the value, and rejects with the problems. */
  const call = async (route: string, body?: unknown) => {
    const reply = await (await request(`/api/${route}`, body)).json();
    if (reply.outcome !== "ok") throw new Error(reply.problems.join("\n"));
    return reply.value;
  };
  return {
    dir,
    data,
    market,
    records,
    request,
    call,
    text: () => readFileSync(join(dir, config), "utf8"),
    edit: async (edit: object) => call("policy", { revision: (await call("state")).config.revision, edit }),
    /** Stores a folder of test/formats as a finished run, and returns its id. */
    addRun(sample: string, exitCode: number) {
      const id = records.create({
        name: sample,
        kind: "fixtures",
        model: "hijacked",
        settings: {},
        config: services.config.fingerprint(),
      });
      const folder = records.pathOf(id, "evidence");
      cpSync(join(ROOT, "test/formats", sample), folder, { recursive: true });
      records.update(id, {
        state: "finished",
        exitCode,
        manifest: sha256(readFileSync(join(folder, "manifest.json"))),
      });
      return id;
    },
  };
}
