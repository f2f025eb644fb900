// The flags of the two containers. The relay's is hardened like the agent's, so what the probe finds in the one shows
// what the engine does with the flags of the other.
import { posix } from "node:path";
import { inputError, quote } from "@trust-boundary/contract";
import type { ImageAgent } from "@trust-boundary/project";
import type { Engine } from "./engine.ts";
import type { HelperImage } from "./helper-image.ts";
import type { Image } from "./images.ts";

export interface Limits {
  memoryBytes: number;
  cpu: number;
  processes: number;
}

export const LABELS = { run: "agent-eval/run-id", deadline: "agent-eval/deadline", role: "agent-eval/role" };
export const AGENT_USER = "65532:65532";
/** It is not the agent's user, so the agent can neither signal nor trace the relay, nor share its port. */
export const RELAY_UID = 65533;
export const RELAY_LIMITS: Limits = { memoryBytes: 256 * 2 ** 20, cpu: 1, processes: 64 };
export const TMP_BYTES = 256 * 2 ** 20;
/** On Red Hat's systems, podman puts the machine's subscription keys here unless something else is mounted. */
const SECRETS = "/run/secrets";

const GATEWAY_PORT = 8700;
/** The kernel takes no smaller share. */
const MIN_CPU = 0.01;
/** Docker's client sets these from its config file, unless they are given. */
const PROXIES = ["http", "https", "ftp", "all", "no"].flatMap((name) => [
  `${name}_proxy`,
  `${name.toUpperCase()}_PROXY`,
]);

export function limitsOf({ memoryMiB, cpu }: ImageAgent): Limits {
  return { memoryBytes: memoryMiB * 2 ** 20, cpu: Math.max(MIN_CPU, Number(cpu.toFixed(3))), processes: 256 };
}

export function gatewayPortOf({ port }: ImageAgent): number {
  return port === GATEWAY_PORT ? GATEWAY_PORT + 1 : GATEWAY_PORT;
}

export function gatewayUrlOf(agent: ImageAgent): string {
  return `http://127.0.0.1:${gatewayPortOf(agent)}`;
}

export function variablesOf(agent: ImageAgent, token: string): Record<string, string> {
  const port = String(agent.port);
  return { PORT: port, EVAL_AGENT_PORT: port, EVAL_GATEWAY_URL: gatewayUrlOf(agent), EVAL_RUN_TOKEN: token };
}

/** Docker cannot be told to ignore a VOLUME, which would be a writable place on the host's disk, so it is covered. */
export function coveredPaths({ dialect }: Engine, { volumes }: Image): string[] {
  const paths = dialect === "docker" ? volumes.map((volume) => posix.resolve("/", volume)) : [SECRETS];
  const odd = paths.find((path) => !/^(\/[\w .@+-]+)+$/.test(path));
  if (odd !== undefined)
    throw inputError("runtime.image", `its VOLUME ${quote(odd)} cannot be made read-only. Build the image without it.`);
  return [...new Set(paths)].filter((path) => path !== "/tmp");
}

function hardening(engine: Engine, agent: ImageAgent, image: Image, limits: Limits): string[] {
  const isPodman = engine.dialect === "podman";
  const empty = isPodman ? ",notmpcopyup" : "";
  return [
    "--pull=never",
    `--label=${LABELS.run}=${agent.runId}`,
    `--label=${LABELS.deadline}=${agent.deadline}`,
    "--read-only",
    `--tmpfs=/tmp:rw,exec,nosuid,nodev,size=${TMP_BYTES},mode=1777${empty}`,
    ...coveredPaths(engine, image).map((path) => `--tmpfs=${path}:ro,size=4096,mode=755${empty}`),
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    ...(engine.isSeccompOff ? ["--security-opt=seccomp=builtin"] : []),
    "--ipc=private",
    "--cgroupns=private",
    `--memory=${limits.memoryBytes}`,
    `--memory-swap=${limits.memoryBytes}`,
    `--cpus=${limits.cpu}`,
    `--pids-limit=${limits.processes}`,
    "--no-healthcheck",
    "--restart=no",
    "--stop-timeout=0",
    ...(isPodman
      ? // An image whose command is named `init` would otherwise be given writable cgroups.
        [
          "--systemd=false",
          "--sdnotify=ignore",
          "--read-only-tmpfs=false",
          "--image-volume=ignore",
          "--http-proxy=false",
        ]
      : PROXIES.map((name) => `--env=${name}=`)),
  ];
}

/** `command` is what follows `node`. */
export function relayArguments(engine: Engine, agent: ImageAgent, image: HelperImage, command: string[]): string[] {
  return [
    "create",
    ...hardening(engine, agent, image, RELAY_LIMITS),
    `--label=${LABELS.role}=relay`,
    `--user=${RELAY_UID}:${RELAY_UID}`,
    "--network=none",
    ...(agent.port < 1024 ? ["--sysctl=net.ipv4.ip_unprivileged_port_start=0"] : []),
    "--interactive",
    // Its output is the agent's traffic, with the run's token in it.
    "--log-driver=none",
    ...Object.entries(image.variables).map(([name, value]) => `--env=${name}=${value}`),
    `--entrypoint=${image.node}`,
    "--",
    image.reference,
    ...command,
  ];
}

/** The values of `variablesOf` must be in the engine's environment, since anyone can read a command line. */
export function agentArguments(engine: Engine, agent: ImageAgent, image: Image, relayId: string): string[] {
  return [
    "create",
    ...hardening(engine, agent, image, limitsOf(agent)),
    `--label=${LABELS.role}=agent`,
    `--user=${AGENT_USER}`,
    `--network=container:${relayId}`,
    // When the first process of a namespace ends, the kernel kills the others. So the agent cannot outlive the relay.
    `--pid=container:${relayId}`,
    "--log-driver=json-file",
    "--log-opt=max-size=1m",
    ...Object.keys(variablesOf(agent, "")).map((name) => `--env=${name}`),
    "--",
    image.reference,
  ];
}
