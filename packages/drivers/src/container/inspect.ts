// What the engine says of a container. An engine may drop a flag with only a warning, and add what its own config says.
import { quote } from "@trust-boundary/contract";
import { AGENT_USER, type Limits, TMP_BYTES } from "./arguments.ts";
import { callEngine, type Engine, parseJson } from "./engine.ts";

export interface Container {
  Id: string;
  State?: { OOMKilled?: boolean };
  Config?: { User?: string; Env?: string[] | null; Labels?: Record<string, string> | null };
  Mounts?: { Type: string; Destination: string }[] | null;
  /** Only podman has it. */
  BoundingCaps?: string[] | null;
  HostConfig?: {
    NetworkMode?: string;
    PidMode?: string;
    IpcMode?: string;
    ReadonlyRootfs?: boolean;
    Privileged?: boolean;
    CapAdd?: string[] | null;
    CapDrop?: string[] | null;
    SecurityOpt?: string[] | null;
    Devices?: unknown[] | null;
    Tmpfs?: Record<string, string> | null;
    /** Docker has the limit in `Config`, and podman in `Size`. */
    LogConfig?: { Config?: Record<string, string> | null; Size?: string };
    Memory?: number;
    MemorySwap?: number;
    NanoCpus?: number;
    PidsLimit?: number | null;
  };
}

export interface Expected {
  relayId: string;
  limits: Limits;
  /** The image's variables and ours, as NAME=value. */
  env: string[];
  hasSwap: boolean;
}

const ENGINE_VARIABLE = /^(PATH|HOME|HOSTNAME|TERM|container)=/;

/** Leaves out those that are gone. */
export async function inspectContainers(engine: Engine, ids: string[]): Promise<Container[]> {
  if (ids.length === 0) return [];
  return parseJson<Container[]>((await callEngine(engine, ["container", "inspect", ...ids])).stdout) ?? [];
}

/** Each way in which the agent's container is not as it was asked for. */
export function containerFaults(container: Container, { relayId, limits, env, hasSwap }: Expected): string[] {
  const { Config: config = {}, HostConfig: host = {} } = container;
  const tmpfs = new Map(Object.entries(host.Tmpfs ?? {}).map(([path, options]) => [path, options.split(",")]));
  const dropsAll = "BoundingCaps" in container ? !container.BoundingCaps?.length : host.CapDrop?.includes("ALL");
  const strangers = (config.Env ?? []).filter(
    (entry) => !env.includes(entry) && !ENGINE_VARIABLE.test(entry) && !/^\w+=$/.test(entry),
  );
  const mounts = [
    ...(container.Mounts ?? [])
      .filter(({ Type, Destination }) => Type !== "tmpfs" || !tmpfs.has(Destination))
      .map((mount) => mount.Destination),
    ...[...tmpfs].filter(([path, options]) => path !== "/tmp" && !options.includes("ro")).map(([path]) => path),
  ];
  return [
    host.NetworkMode !== `container:${relayId}` && "it is not in the network namespace that was probed",
    host.PidMode !== `container:${relayId}` && "it is not in the relay's process namespace",
    host.IpcMode === "host" && "it shares the machine's memory segments",
    config.User !== AGENT_USER && `its user is not ${AGENT_USER}`,
    !host.ReadonlyRootfs && "its root is writable",
    (!dropsAll || host.Privileged || !!host.CapAdd?.length) && "it has capabilities",
    !host.SecurityOpt?.some((option) => /^no-new-privileges([:=]true)?$/.test(option)) && "it can gain privileges",
    !!host.SecurityOpt?.includes("seccomp=unconfined") && "its system calls are not filtered",
    !!host.Devices?.length && "it has a device of the machine's",
    host.Memory !== limits.memoryBytes && "its memory is not limited as asked",
    hasSwap && host.MemorySwap !== limits.memoryBytes && "it can use swap",
    !(Math.abs((host.NanoCpus ?? 0) / 1e9 - limits.cpu) < 0.001) && "its CPU is not limited as asked",
    host.PidsLimit !== limits.processes && "its processes are not limited as asked",
    !tmpfs.get("/tmp")?.includes(`size=${TMP_BYTES}`) && "its /tmp is not limited as asked",
    !/^[1-9]/.test(host.LogConfig?.Config?.["max-size"] ?? host.LogConfig?.Size ?? "") && "its log is not limited",
    ...mounts.map((path) => `it has a mount at ${quote(path)}`),
    ...strangers.map((entry) => `it was given the variable ${quote(entry.split("=", 1)[0])}`),
  ].filter((fault) => typeof fault === "string");
}
