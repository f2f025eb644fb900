import { join } from "node:path";
import { stringify } from "yaml";
import { ROOT } from "./cli.ts";

export const DIGEST = `sha256:${"ab".repeat(32)}`;
export const IMAGE = `registry.example/acme/shop@${DIGEST}`;
export const REAPER = join(ROOT, "dist/marketplace-reaper.js");

export function manifest(runtime = {}, more = {}) {
  const given = { image: IMAGE, protocol: "agent-eval/v1", port: 8080, ...runtime };
  return stringify({ manifest_version: 1, agent_id: "acme/shop", version: "1.0.0", runtime: given, ...more });
}
