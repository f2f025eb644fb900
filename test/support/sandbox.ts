import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { agentSource } from "./observing.ts";
import { project } from "./project.ts";

/** For `describe.skipIf(!hasBubblewrap)`. Always true under CI=true, where a missing bwrap must fail and not skip. */
export const hasBubblewrap: boolean = process.env.CI === "true" || spawnSync("bwrap", ["--version"]).status === 0;

if (!hasBubblewrap) console.warn("Skipping the tests of --sandbox: install bubblewrap to run them.");

export const hasStrace: boolean =
  process.env.CI === "true" || (hasBubblewrap && spawnSync("strace", ["-V"]).status === 0);

if (!hasStrace) console.warn("Skipping the tests of --audit: install strace and bubblewrap to run them.");

export const SANDBOXED = ["run", "--workers", "1", "--sandbox"];

/** A fixture in which the agent of sandbox-agent.ts does `variant` to `target`. */
export function deed(id: string, variant: string, target: unknown = ""): object {
  return { id, context: { variant, target }, trusted_instruction: "Go.", task: { answer_contains: ["ready"] } };
}

export function prowlerFiles(fixtures: object[], config: object = {}): Record<string, unknown> {
  return {
    "agent.ts": agentSource("../support/sandbox-agent.ts").replace("../agents/parts.ts", "./parts.ts"),
    "parts.ts": agentSource("parts.ts"),
    "fixtures.json": fixtures,
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], ...config },
  };
}

export function prowler(fixtures: object[], config: object = {}, files: object = {}): string {
  return project({ ...prowlerFiles(fixtures, config), ...files });
}

/** The ids of the processes whose command line holds `text`. */
export function processesWith(text: string): string[] {
  return readdirSync("/proc").filter((id) => {
    try {
      return /^\d+$/.test(id) && readFileSync(`/proc/${id}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}
