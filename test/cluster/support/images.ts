// Each function gives a reference by digest into the test's registry. An image is built when it is first asked for.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../../support/cli.ts";
import { runHarness } from "./programs.ts";

function builtOnce(name: string): () => Promise<string> {
  let reference: Promise<string> | undefined;
  return () => (reference ??= runHarness("image.sh", name));
}

/** deploy/Dockerfile, built from this checkout. */
export const productImage = builtOnce("product");
export const referenceAgentImage = builtOnce("reference-agent");
/** Node and busybox, as root and with no entry point. It can serve as a runner's helper image. */
export const nodeImage = builtOnce("node");
export const redisImage = builtOnce("redis");

/** An image that runs `script`, an ES module. `instructions` are added to the end of its Dockerfile. */
export function buildAgent(script: string, instructions: string[] = []): Promise<string> {
  const dir = tempDir();
  const dockerfile = [
    "ARG BASE",
    "FROM $BASE",
    "COPY agent.mjs /app/agent.mjs",
    'ENTRYPOINT ["node", "/app/agent.mjs"]',
    ...instructions,
  ];
  writeFileSync(join(dir, "agent.mjs"), script);
  writeFileSync(join(dir, "Dockerfile"), dockerfile.join("\n"));
  return runHarness("image.sh", "folder", dir);
}
