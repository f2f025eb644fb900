import { randomBytes } from "node:crypto";

/** The id of a stored run. It names a folder, and ids sort by their time. */
export const RUN_ID = /^\d{8}-\d{9}-[\da-f]{6}$/;

export function newRunId(isoTime: string): string {
  return `${isoTime.replace(/[-:.Z]/g, "").replace("T", "-")}-${randomBytes(3).toString("hex")}`;
}
