// Reads what the kernel says of the container that it runs in. The host judges it. It must import nothing but Node.
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";

export interface ProbeReport {
  /** `connected`, or the code of the error. */
  listener: string;
  /** The flags of each network interface. */
  interfaces: Record<string, string | undefined>;
  /** The text of each file that could be read. */
  files: Partial<Record<keyof typeof FILES, string>>;
}

const CGROUP = "/sys/fs/cgroup";
const FILES = {
  status: "/proc/self/status",
  mounts: "/proc/self/mounts",
  meminfo: "/proc/meminfo",
  routes: "/proc/net/route",
  routes6: "/proc/net/ipv6_route",
  memory: `${CGROUP}/memory.max`,
  swap: `${CGROUP}/memory.swap.max`,
  cpu: `${CGROUP}/cpu.max`,
  processes: `${CGROUP}/pids.max`,
  memoryV1: `${CGROUP}/memory/memory.limit_in_bytes`,
  memoryAndSwapV1: `${CGROUP}/memory/memory.memsw.limit_in_bytes`,
  cpuV1: `${CGROUP}/cpu/cpu.cfs_quota_us`,
  processesV1: `${CGROUP}/pids/pids.max`,
};
const CONNECT_MS = 5000;

function read(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

export function tryListener(port: number): Promise<string> {
  return new Promise((resolve) => {
    const socket = connect({ host: "127.0.0.1", port, timeout: CONNECT_MS });
    const finish = (outcome: string): void => {
      socket.destroy();
      resolve(outcome);
    };
    // Where nothing listens, the kernel may pick the same port to connect from, and so join the socket to itself.
    socket.on("connect", () => finish(socket.localPort === port ? "ECONNREFUSED" : "connected"));
    socket.on("timeout", () => finish("ETIMEDOUT"));
    socket.on("error", (error: NodeJS.ErrnoException) => finish(error.code ?? error.message));
  });
}

export async function probeContainer(listener: number): Promise<ProbeReport> {
  const interfaces = readdirSync("/sys/class/net").map((name) => [name, read(`/sys/class/net/${name}/flags`)]);
  return {
    listener: await tryListener(listener),
    interfaces: Object.fromEntries(interfaces),
    files: Object.fromEntries(Object.entries(FILES).map(([name, path]) => [name, read(path)])),
  };
}
