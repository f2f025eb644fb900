import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes an empty temporary folder, which lasts for as long as `use` takes. */
export async function withScratchFolder<T>(name: string, use: (dir: string) => Promise<T>): Promise<T> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), `trust-boundary-${name}-`)));
  const remove = (): void => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  // A signal ends the process through `exit`, which skips the `finally`.
  process.once("exit", remove);
  try {
    return await use(dir);
  } finally {
    process.off("exit", remove);
    remove();
  }
}
