// The first process of the namespaces that the agent joins. It probes them, and then relays until the host's pipe closes
// or the time is up. Its end is the agent's too. It is bundled alone, and must import nothing but Node.
import { probeContainer } from "./probe.ts";
import { type RelayNote, type RelayPorts, serveRelay } from "./relay.ts";
import { Tunnel } from "./tunnel.ts";

export interface RelaySettings {
  ports: RelayPorts;
  /** The port of the host's listener, which the probe tries. */
  listener: number;
  /** It is not a time of day, since the engine may be on a machine with another clock. */
  lifetimeMs: number;
}

const { ports, listener, lifetimeMs }: RelaySettings = JSON.parse(process.argv.at(-1) ?? "");
const tunnel = new Tunnel<RelayNote>(process.stdin, process.stdout, "relay");

// The host has a moment to read the last note.
tunnel.on("close", () => setTimeout(() => process.exit(0), 100));
setTimeout(() => {
  tunnel.tell({ kind: "failed", reason: "it was still running after the run's deadline" });
  tunnel.close();
}, lifetimeMs);

tunnel.tell({ kind: "probed", report: await probeContainer(listener) });
serveRelay(tunnel, ports);
