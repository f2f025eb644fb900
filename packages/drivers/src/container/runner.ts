// Runs an agent that is not trusted on Docker or podman, as two containers.
//
// The first is ours, and has no network. It probes its own isolation, and then relays connections between its loopback
// and the host over its standard streams. The agent's container joins its network and process namespaces, so the gateway
// is all that the agent can reach, and the kernel kills the agent when the relay ends. The relay ends when the host's
// pipe closes, or soon after the deadline. Nothing of the host's is mounted, so the engine may be on another machine.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ContainerSettings } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import type { LocalRunner } from "../image/types.ts";
import { startAgent } from "./agent.ts";
import { findEngines } from "./engine.ts";
import { type HelperImage, loadHelperImage } from "./helper-image.ts";
import { type Image, pullAgentImage } from "./images.ts";
import { startProvenRelay } from "./isolate.ts";
import { OwnedContainers } from "./owned.ts";

export async function openContainerRunner(
  agent: ImageAgent,
  settings: ContainerSettings,
  probe: string,
): Promise<LocalRunner> {
  const [engine] = await findEngines(settings);
  const script = await readFile(join(dirname(probe), "container-relay.js"), "utf8");
  let image: Image | undefined;
  let helper: HelperImage | undefined;
  return {
    async start(link, signal) {
      const { token } = link;
      const accept = link.accept.bind(link);
      image ??= await pullAgentImage(engine, agent.image, signal);
      helper ??= await loadHelperImage(engine, settings.helper_image, signal);
      const owned = new OwnedContainers(engine);
      try {
        const relay = await startProvenRelay({ engine, agent, helper, script, accept }, owned, signal);
        return await startAgent({ engine, agent, image, relay, token }, owned, signal);
      } catch (error) {
        // The first error is the one to act on, and a container that is left still has its labels.
        await owned.remove().catch(() => {});
        throw error;
      }
    },
    async close() {},
  };
}
