// What the server and a job's process say to each other.
import type { ProgressEvent } from "@trust-boundary/contract";
import type { ConsoleLine } from "../api/views.ts";

/** The project, as the flags of `ui` gave it. */
export interface ProjectFlags {
  cwd: string;
  config?: string;
  graph?: string;
}

export type JobOrder = ProjectFlags & { data: string } & ({ type: "init" } | { type: "run" | "export"; id: string });

export type JobMessage =
  | { type: "event"; event: ProgressEvent }
  | { type: "status"; label: string }
  | { type: "line"; line: ConsoleLine }
  /** The job did its work if there are no problems. */
  | { type: "end"; problems: string[] };

export type SendMessage = (message: JobMessage) => void;
