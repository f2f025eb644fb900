import type { Fixture, GraphInfo, Head } from "@trust-boundary/contract";
import type { Setting } from "./context.ts";
import type { Play } from "./result.ts";

/** The user's graph, loaded in its processes and ready for cases. */
export interface Agent {
  graph: GraphInfo;
  workers: number;
  head?: Partial<Head>;
  /** What one trial of a fixture is played with. */
  settingFor(fixture: Fixture, trial?: number): Setting;
  player(setting: Setting): Play;
  close(): void;
}
