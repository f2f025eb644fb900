// Gives the components the report's data, whether it is embedded in report.html or comes from a server.
import { type ComponentChildren, type Context, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { CaseDetail, Overview, ScanCell } from "../data.ts";
import type { FindingCard } from "../scan-data.ts";
import type { ListedCase } from "./listing.ts";

export interface ReportStore {
  overview: Overview;
  /** Resolves to undefined if the run has no such case. A rejection's message is shown in the case's place. */
  loadCase(id: string): Promise<CaseDetail | undefined>;
}

/** Where a host page can add buttons of its own. */
export interface ReportSlots {
  /** Drawn at the foot of each finding of a scan. */
  findingActions?: (finding: FindingCard) => ComponentChildren;
  /** Drawn under a path's evidence, on its case's page. */
  pathActions?: (cell: ScanCell) => ComponentChildren;
}

export interface Report extends ReportStore, ReportSlots {
  worstFirst: ListedCase[];
  /** The state that `useRemembered` keeps, by name. */
  remembered: Map<string, unknown>;
}

export const ReportContext: Context<Report | undefined> = createContext<Report | undefined>(undefined);

export function useReport(): Report {
  const report = useContext(ReportContext);
  if (!report) throw new Error("This component must be inside a ReportView.");
  return report;
}

/** Like `useState`, but the value outlasts the component, so the overview is as it was left on return from a case. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const { remembered } = useReport();
  const [, redraw] = useState<unknown>();
  const remember = (value: T): void => {
    remembered.set(name, value);
    redraw({});
  };
  return [remembered.has(name) ? (remembered.get(name) as T) : initial, remember];
}
