// Installs from the lockfile, unless node_modules already matches it. It runs on a bare clone: built-ins only.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("../", import.meta.url);
const packagesOf = (file) => JSON.parse(readFileSync(new URL(file, root), "utf8")).packages;

function isInstalled() {
  const record = "node_modules/.package-lock.json";
  if (!existsSync(new URL(record, root))) return false;
  const installed = packagesOf(record);
  // The lockfile lists the optional binaries of every platform, and only one platform's are installed.
  return Object.entries(packagesOf("package-lock.json"))
    .filter(([path, { optional }]) => path.includes("node_modules/") && !optional)
    .every(([path, { version }]) => path in installed && installed[path].version === version);
}

if (!isInstalled()) {
  console.error("Installing from package-lock.json");
  // The build tools and the examples' LangGraph are dev dependencies, which NODE_ENV=production would leave out.
  const command = "npm ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund";
  // A shell, because npm is a .cmd file on Windows. Its output goes to stderr, since stdout may be a --json result.
  process.exitCode = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
}
