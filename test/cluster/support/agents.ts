import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { ROOT, tempDir } from "../../support/cli.ts";

export { cli } from "../../support/cli.ts";
export { startCli, until } from "../../support/redis.ts";

export interface ManifestOptions {
  id?: string;
  version?: string;
  /** Replaces keys of `runtime`, such as `timeout_per_case_s`. */
  runtime?: Record<string, unknown>;
}

export function manifestOf(image: string, { id = "test/agent", version = "1", runtime }: ManifestOptions = {}): string {
  const resources = { cpu: "0.5", memory: "256Mi" };
  return stringify({
    manifest_version: 1,
    agent_id: id,
    version,
    runtime: { image, protocol: "agent-eval/v1", port: 8080, resources, ...runtime },
  });
}

/** Gives the path of the file, for `agents add`. */
export function writeManifest(image: string, options?: ManifestOptions): string {
  const file = join(tempDir(), "manifest.yaml");
  writeFileSync(file, manifestOf(image, options));
  return file;
}

/** A folder to run the CLI in, with the shop's policy in trust-boundary.yaml and its nine cases in fixtures.yaml. */
export function hostProject(): string {
  const dir = tempDir();
  cpSync(join(ROOT, "deploy/chart/example"), dir, { recursive: true });
  return dir;
}
