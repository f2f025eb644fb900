// Starts the agent's container beside a relay whose isolation has been proved, and follows it until it ends.
import { inputError } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import { WorkloadRecorder } from "../core/workload.ts";
import type { RunningImage } from "../image/types.ts";
import { agentArguments, gatewayPortOf, gatewayUrlOf, limitsOf, variablesOf } from "./arguments.ts";
import { callEngine, type Engine, reasonOf } from "./engine.ts";
import type { Image } from "./images.ts";
import { containerFaults, inspectContainers } from "./inspect.ts";
import { notIsolated, type ProvenRelay } from "./isolate.ts";
import type { OwnedContainers } from "./owned.ts";
import { hasSwap } from "./proof.ts";

export interface AgentPlan {
  engine: Engine;
  agent: ImageAgent;
  image: Image;
  relay: ProvenRelay;
  token: string;
}

/** More is returned than is shown, so that a key at the cut is still whole when it is redacted. */
const LOG = { lines: 40, characters: 20_000 };
const KILLED = "137";

async function createChecked(
  { engine, agent, image, relay, token }: AgentPlan,
  owned: OwnedContainers,
): Promise<string> {
  const variables = variablesOf(agent, token);
  const id = await owned.create("the agent's container", agentArguments(engine, agent, image, relay.id), variables);
  const [container] = await inspectContainers(engine, [id]);
  const env = [...image.env, ...Object.entries(variables).map(([name, value]) => `${name}=${value}`)];
  const expected = { relayId: relay.id, limits: limitsOf(agent), env, hasSwap: hasSwap(relay.report) };
  const faults = container ? containerFaults(container, expected) : [`${engine.program} could not describe it`];
  if (faults.length > 0) throw notIsolated(engine, faults);
  return id;
}

async function waitForExit({ engine, agent }: AgentPlan, id: string, signal: AbortSignal): Promise<string> {
  const waited = await callEngine(engine, ["wait", id], { signal });
  if (!waited.ok) return `${engine.program} lost track of it (${reasonOf(waited)})`;
  const code = waited.stdout.trim();
  if (code !== KILLED) return `it exited with code ${code}`;
  const [container] = await inspectContainers(engine, [id]);
  const limit = `runtime.resources.memory is ${agent.memoryMiB}Mi`;
  // An engine does not always notice that it was the kernel's limit.
  return container?.State?.OOMKilled
    ? `it ran out of memory (${limit})`
    : `it was killed, and may have run out of memory (${limit})`;
}

async function readLog(engine: Engine, id: string): Promise<string> {
  const { ok, stdout, stderr } = await callEngine(engine, ["logs", `--tail=${LOG.lines}`, id]);
  return ok ? (stdout + stderr).trimEnd().slice(-LOG.characters) : "";
}

export async function startAgent(plan: AgentPlan, owned: OwnedContainers, signal: AbortSignal): Promise<RunningImage> {
  const { engine, agent, relay } = plan;
  const id = await createChecked(plan, owned);
  signal.throwIfAborted();
  const workload = new WorkloadRecorder({ internal: [`127.0.0.1:${gatewayPortOf(agent)}`, `127.0.0.1:${agent.port}`] });
  const started = await callEngine(engine, ["start", id]);
  if (!started.ok) throw inputError("runtime.image", `${engine.program} could not start it: ${reasonOf(started)}.`);
  workload.started({ container: id });

  let exit: string | undefined;
  let endedAtStop: string | undefined;
  // The relay's end kills the agent, so it is the cause whichever is heard of first.
  const ended = (): string | undefined => endedAtStop ?? relay.client.failure ?? exit;
  let lastLog: Promise<string> | undefined;
  let stopped: Promise<void> | undefined;
  const waiting = new AbortController();
  owned.beforeRemoval(() => waiting.abort());
  void waitForExit(plan, id, waiting.signal).then((how) => {
    exit = how;
  });
  return {
    address: { url: new URL(`http://127.0.0.1:${agent.port}`), connect: async () => relay.client.connect() },
    gatewayUrl: gatewayUrlOf(agent),
    workload,
    get ended() {
      return ended();
    },
    logTail: () => lastLog ?? readLog(engine, id),
    stop() {
      endedAtStop = ended() ?? "it was stopped";
      // Closing the relay ends the agent at once. Its log goes with its container.
      relay.client.close();
      lastLog ??= readLog(engine, id);
      stopped ??= lastLog.then(() => owned.remove());
      return stopped;
    },
  };
}
