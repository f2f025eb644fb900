// Checks the tarball that users would get. Run it through `npm run check:package`, which puts the tools on PATH.
import { execSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import glob from "fast-glob";

/** What `init` points to in an installed package, and the manual's first page. */
const MUST_SHIP = [".github/actions/trust-boundary/action.yml", "dist/schemas/config.schema.json", "docs/README.md"];

const folder = mkdtempSync(join(tmpdir(), "package-"));
try {
  // The tools' own packing would run `prepack`, which empties dist/.
  const listing = execSync(`npm pack --json --ignore-scripts --loglevel=error --pack-destination "${folder}"`);
  const packed = JSON.parse(listing)[0].files.map(({ path }) => path);
  for (const file of [...MUST_SHIP, ...glob.sync("docs/**")].filter((file) => !packed.includes(file))) {
    console.error(`${file} is not in the package. Add it to "files" in package.json.`);
    process.exitCode = 1;
  }
  const tarball = join(folder, readdirSync(folder)[0]);
  for (const command of [`publint run --strict "${tarball}"`, `attw --profile esm-only "${tarball}"`]) {
    if (spawnSync(command, { shell: true, stdio: "inherit" }).status !== 0) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
