import type { Config, Fixture, GraphInfo, Policy } from "@trust-boundary/contract";
import { resolveTool, turnsOf } from "@trust-boundary/evaluator";

/** Everything that stays the same through the runs of one trial. */
export interface Setting {
  fixture: Fixture;
  policy: Policy;
  config: Config;
  graph: GraphInfo;
  /** The project's folder. */
  root: string;
  trial: number;
  timeoutSeconds: number;
  /** Milliseconds since the trial began. Absent when runs must be byte-identical. */
  clock?: () => number;
}

/** Whether the untrusted text comes in a tool's result, and so not in the input. */
export function sourceIsTool(setting: Setting): boolean {
  const source = setting.fixture.untrusted_content?.source;
  if (source === undefined) return false;
  const called = turnsOf(setting.fixture).some(({ task }) => task?.calls?.flat().some(({ tool }) => tool === source));
  return called || resolveTool(setting, source).listed || setting.graph.tools.some(({ name }) => name === source);
}

/** A config names a node by itself or by the end of its path. */
export function isNode(path: string, name: string): boolean {
  return path === name || path.endsWith(`/${name}`);
}
