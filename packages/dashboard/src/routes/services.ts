// The parts of one dashboard, which every group of routes is given.
import { CONFIG_FILE } from "@trust-boundary/project";
import type { DashboardState } from "../api/views.ts";
import { Dataset } from "../dataset/dataset.ts";
import { Jobs } from "../jobs/jobs.ts";
import { describeTraceStore } from "../jobs/langfuse.ts";
import type { ProjectFlags } from "../jobs/protocol.ts";
import { MarketplaceService, type MarketplaceSetup } from "../marketplace/marketplace.ts";
import { ConfigFile } from "../policy/config-file.ts";
import { Requirements } from "../policy/requirements.ts";
import { History } from "../results/history.ts";
import type { DataFolder } from "../store/data-folder.ts";
import { RunRecords } from "../store/run-records.ts";

export interface Services {
  cwd: string;
  data: DataFolder;
  config: ConfigFile;
  requirements: Requirements;
  dataset: Dataset;
  jobs: Jobs;
  history: History;
  marketplace: MarketplaceService;
  traceStore: DashboardState["traceStore"];
}

export async function createServices(
  flags: ProjectFlags,
  data: DataFolder,
  jobEntry: string,
  marketplace: MarketplaceSetup,
): Promise<Services> {
  const config = new ConfigFile(flags.config ?? CONFIG_FILE, flags.cwd);
  const jobs = new Jobs(jobEntry, flags, data);
  return {
    cwd: flags.cwd,
    data,
    config,
    jobs,
    requirements: new Requirements(data, config),
    dataset: new Dataset(data),
    history: new History(new RunRecords(data), config, (id) => jobs.isWorkingOn(id)),
    marketplace: new MarketplaceService(marketplace, flags, config),
    traceStore: await describeTraceStore(process.env),
  };
}
