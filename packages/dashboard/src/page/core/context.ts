import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { PolicyEdit, RunRequest } from "../../api/requests.ts";
import type { DashboardState, JobView, Reply } from "../../api/views.ts";

/** Each of these shows a refusal to the user, and resolves once the page has the server's new state. */
export interface Actions {
  get<Value>(route: string): Promise<Reply<Value>>;
  post<Value>(route: string, body?: object): Promise<Reply<Value>>;
  /** Resolves to whether the edit was made. */
  edit(edit: PolicyEdit): Promise<boolean>;
  announce(text: string): void;
}

export interface Dashboard extends DashboardState, Actions {
  /** The model that the next run will use. */
  model: RunRequest["model"];
  chooseModel(model: RunRequest["model"]): void;
}

export const DashboardContext: Context<Dashboard | undefined> = createContext<Dashboard | undefined>(undefined);

export function useDashboard(): Dashboard {
  const dashboard = useContext(DashboardContext);
  if (!dashboard) throw new Error("This component must be inside the App.");
  return dashboard;
}

export function isActive(job: JobView | undefined): boolean {
  return job?.state === "running" || job?.state === "cancelling";
}
