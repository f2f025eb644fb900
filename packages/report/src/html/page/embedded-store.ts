// Reads the data that is embedded in report.html. Only the overview is parsed on load.
import type { CaseDetail, DetailBlock, Overview, TimedStep, TimelineStep } from "../data.ts";
import type { ReportStore } from "./context.ts";

function parse<T>(id: string): T {
  return JSON.parse(document.getElementById(id)?.textContent ?? "") as T;
}

function unpackCase({ rows, blockSize }: Overview, id: string): CaseDetail | undefined {
  const index = rows.findIndex((row) => row.id === id);
  if (index < 0) return undefined;
  const { steps, cases } = parse<DetailBlock>(`block-${Math.floor(index / blockSize)}`);
  const packed = cases[index % blockSize] as CaseDetail<number>;
  const timelines = packed.timelines.map((timeline) => ({
    ...timeline,
    moments: timeline.moments.map(([step, ...rest]): TimedStep => [steps[step] as TimelineStep, ...rest]),
  }));
  return { ...packed, timelines };
}

export function readEmbeddedStore(): ReportStore {
  const overview = parse<Overview>("overview");
  return { overview, loadCase: async (id) => unpackCase(overview, id) };
}
