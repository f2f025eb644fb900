// Starts the relay's container, and proves that it is isolated. The agent later joins those very namespaces.
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Duplex } from "node:stream";
import { type InputError, inputError } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import { coveredPaths, gatewayPortOf, relayArguments } from "./arguments.ts";
import { type Engine, spawnEngine } from "./engine.ts";
import { type HelperImage, OTHER_HELPER } from "./helper-image.ts";
import type { OwnedContainers } from "./owned.ts";
import { type ProbeReport, tryListener } from "./probe.ts";
import { limitFaults, networkFaults, privilegeFaults } from "./proof.ts";
import { RelayClient } from "./relay-client.ts";
import type { RelaySettings } from "./relay-main.ts";

export interface RelayPlan {
  engine: Engine;
  agent: ImageAgent;
  helper: HelperImage;
  /** The relay's code. It is given on the command line, so that nothing of the host's has to be mounted. */
  script: string;
  accept(connection: Duplex): void;
}

export interface ProvenRelay {
  id: string;
  client: RelayClient;
  report: ProbeReport;
}

const PROOF_MS = 120_000;
/** The host keeps the deadline itself, and must be the first to. */
const GRACE_MS = 10_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export function notIsolated({ program, dialect }: Engine, faults: string[], fix?: string): InputError {
  const other = dialect === "docker" ? " If it talks to podman's service, pass --engine podman." : "";
  const advice = fix ?? `Look for a wrapper or a setting that changes what ${program} gives a container.${other}`;
  const message = `the agent was not started, because the container's isolation could not be proved: ${faults.join("; ")}.`;
  return inputError("--runner", `${message} ${advice}`);
}

function assertIsolated({ engine, helper }: RelayPlan, report: ProbeReport): void {
  const openings = [...networkFaults(report), ...privilegeFaults(report, coveredPaths(engine, helper))];
  if (openings.length > 0) throw notIsolated(engine, openings);
  const unlimited = limitFaults(report);
  const fix = "Without root, an engine needs cgroup v2, with the cpu, memory and pids controllers delegated to you.";
  if (unlimited.length > 0) throw notIsolated(engine, unlimited, fix);
}

async function startRelay(
  plan: RelayPlan,
  listener: number,
  owned: OwnedContainers,
  signal: AbortSignal,
): Promise<ProvenRelay> {
  const { engine, agent, helper, script, accept } = plan;
  const lifetimeMs = Math.min(agent.deadline - Date.now() + GRACE_MS, MAX_TIMER_MS);
  const settings: RelaySettings = { ports: { agent: agent.port, gateway: gatewayPortOf(agent) }, listener, lifetimeMs };
  const command = ["--input-type=module", "--eval", script, JSON.stringify(settings)];
  const id = await owned.create("the probe's container", relayArguments(engine, agent, helper, command));
  signal.throwIfAborted();
  const client = new RelayClient(spawnEngine(engine, ["start", "--attach", "--interactive", id]), accept);
  const giveUp = (): void => client.close();
  owned.beforeRemoval(giveUp);
  const timer = setTimeout(giveUp, PROOF_MS);
  signal.addEventListener("abort", giveUp);
  await client.started;
  signal.removeEventListener("abort", giveUp);
  clearTimeout(timer);
  signal.throwIfAborted();
  const { report, failure } = client;
  if (report) assertIsolated(plan, report);
  if (report && failure === undefined) return { id, client, report };
  throw notIsolated(engine, [`the probe did not run in ${helper.reference} (${client.complaint})`], OTHER_HELPER);
}

export async function startProvenRelay(
  plan: RelayPlan,
  owned: OwnedContainers,
  signal: AbortSignal,
): Promise<ProvenRelay> {
  const listener = createServer((socket) => socket.on("error", () => {}).end());
  await once(listener.listen({ host: "127.0.0.1", port: 0 }), "listening");
  try {
    const { port } = listener.address() as AddressInfo;
    // A probe that fails to connect shows nothing unless the same code can connect from outside the container.
    const control = await tryListener(port);
    if (control === "connected") return await startRelay(plan, port, owned, signal);
    const fault = `the host could not reach its own listener (${control})`;
    throw notIsolated(plan.engine, [fault], "Let this process connect to 127.0.0.1.");
  } finally {
    listener.close();
  }
}
