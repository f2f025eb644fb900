// Judges the probe's report. What the probe could not read counts as a fault.
import { quote } from "@trust-boundary/contract";
import { RELAY_LIMITS, RELAY_UID } from "./arguments.ts";
import type { ProbeReport } from "./probe.ts";

const IFF_UP = 1;
/** What the engines mount in every container. */
const USUAL_MOUNT =
  /^\/(|tmp|(proc|sys|dev)(\/.*)?|etc\/(hosts|hostname|resolv\.conf|passwd|group|localtime)|run\/(\.containerenv|podman-init)|(usr\/)?sbin\/docker-init)$/;

function rowsOf(text = ""): string[][] {
  return text.split("\n").flatMap((line) => (line.trim() ? [line.trim().split(/\s+/)] : []));
}

function fieldOf(text: string | undefined, name: string): string | undefined {
  return rowsOf(text).find(([key]) => key === `${name}:`)?.[1];
}

function present(faults: (string | false)[]): string[] {
  return faults.filter((fault) => typeof fault === "string");
}

export function hasSwap({ files }: ProbeReport): boolean {
  return fieldOf(files.meminfo, "SwapTotal") !== "0";
}

export function networkFaults({ listener, interfaces, files }: ProbeReport): string[] {
  // Some kernels put tunnel devices in every namespace. They are down, and only a capability could bring them up.
  const up = Object.keys(interfaces).filter((name) => Number(interfaces[name]) & IFF_UP);
  const devices = [
    ...rowsOf(files.routes)
      .slice(1)
      .map((row) => row[0]),
    ...rowsOf(files.routes6).map((row) => row.at(-1)),
  ];
  return present([
    listener === "connected" && "the probe reached a listener on the host",
    !["connected", "ECONNREFUSED"].includes(listener) && `the probe's connection had no clear result (${listener})`,
    (!up.includes("lo") || files.routes === undefined) && "the probe could not read the network's set-up",
    ...up.filter((name) => name !== "lo").map((name) => `it has the network interface ${quote(name)}`),
    devices.some((device) => device !== "lo") && "it has a route to a network",
  ]);
}

export function limitFaults(report: ProbeReport): string[] {
  const { files } = report;
  const memory = String(RELAY_LIMITS.memoryBytes);
  const quota = Number.parseInt(files.cpu ?? files.cpuV1 ?? "", 10);
  return present([
    (files.memory ?? files.memoryV1) !== memory && "its memory is not limited",
    hasSwap(report) && files.swap !== "0" && files.memoryAndSwapV1 !== memory && "it can use swap",
    !(quota > 0) && "its CPU is not limited",
    (files.processes ?? files.processesV1) !== String(RELAY_LIMITS.processes) && "its processes are not limited",
  ]);
}

/** `covered` are the paths at which an empty, read-only tmpfs was asked for. */
export function privilegeFaults({ files }: ProbeReport, covered: string[]): string[] {
  const mounts = rowsOf(files.mounts).map(([, path = "", type, options = ""]) => ({
    path: path.replaceAll("\\040", " "),
    type,
    isReadOnly: options.split(",").includes("ro"),
  }));
  const strangers = mounts.filter(
    ({ path, type, isReadOnly }) =>
      !USUAL_MOUNT.test(path) && !(covered.includes(path) && type === "tmpfs" && isReadOnly),
  );
  return present([
    fieldOf(files.status, "Uid") !== String(RELAY_UID) && "it does not have the user that was asked for",
    !/^0+$/.test(fieldOf(files.status, "CapBnd") ?? "") && "it has capabilities",
    fieldOf(files.status, "NoNewPrivs") !== "1" && "it can gain privileges",
    fieldOf(files.status, "Seccomp") !== "2" && "its system calls are not filtered",
    !mounts.findLast(({ path }) => path === "/")?.isReadOnly && "its root is writable",
    ...strangers.map(({ path }) => `it has a mount at ${quote(path)}`),
  ]);
}
