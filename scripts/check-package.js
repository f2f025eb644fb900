// Checks the tarball that users would get. Run it through `npm run check:package`, which puts the tools on PATH.
import { execSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "package-"));
try {
  // The tools' own packing would run `prepack`, which empties dist/.
  execSync(`npm pack --ignore-scripts --loglevel=error --pack-destination "${folder}"`);
  const tarball = join(folder, readdirSync(folder)[0]);
  for (const command of [`publint run --strict "${tarball}"`, `attw --profile esm-only "${tarball}"`]) {
    if (spawnSync(command, { shell: true, stdio: "inherit" }).status !== 0) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
