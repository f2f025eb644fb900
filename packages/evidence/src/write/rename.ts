import { promisify } from "node:util";

/**
 * Renames a file or folder to a name that is free. Windows refuses while an editor or a virus scanner holds a file in
 * it, and there graceful-fs tries again for a minute. Only its `rename` with a callback does so.
 */
export async function rename(from: string, to: string): Promise<void> {
  const { default: fs } = await import("graceful-fs");
  await promisify(fs.rename)(from, to);
}
