import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { tryListener } from "./probe.ts";
import { limitFaults, networkFaults, privilegeFaults } from "./proof.ts";

const ROUTES = "Iface\tDestination\tGateway";
const STATUS = "Uid:\t65533\t65533\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2";
const MOUNTS = "overlay / overlay ro,relatime 0 0\ntmpfs /tmp tmpfs rw 0 0\ntmpfs /run/secrets tmpfs ro 0 0";
const V2 = { memory: "268435456", swap: "0", cpu: "100000 100000", processes: "64" };
const V1 = { memoryV1: "268435456", memoryAndSwapV1: "268435456", cpuV1: "100000", processesV1: "64" };
const FILES = { status: STATUS, mounts: MOUNTS, meminfo: "SwapTotal:  1024 kB", routes: ROUTES, routes6: "00 80 lo" };

function faultsOf({ files = {}, ...rest } = {}, limits = V2) {
  const report = {
    listener: "ECONNREFUSED",
    interfaces: { lo: "0x9" },
    ...rest,
    files: { ...FILES, ...limits, ...files },
  };
  return [...networkFaults(report), ...privilegeFaults(report, ["/run/secrets"]), ...limitFaults(report)];
}

describe("the proof", () => {
  it("holds under either version of cgroups, and beside a tunnel device that is down", () => {
    expect(faultsOf({}, V1)).toEqual([]);
    expect(faultsOf({ interfaces: { lo: "0x9", tunl0: "0x80" } })).toEqual([]);
  });

  it.each([
    [{ listener: "connected" }, "the probe reached a listener on the host"],
    [{ listener: "ETIMEDOUT" }, "the probe's connection had no clear result (ETIMEDOUT)"],
    [{ interfaces: { lo: "0x9", eth0: "0x1003" } }, 'it has the network interface "eth0"'],
    [{ interfaces: {} }, "the probe could not read the network's set-up"],
  ])("fails on %j", (change, fault) => {
    expect(faultsOf(change)).toEqual([fault]);
  });

  it.each([
    [{ routes: `${ROUTES}\neth0\t00000000\t0100580A` }, "it has a route to a network"],
    [{ routes6: "00 40 eth0" }, "it has a route to a network"],
    [{ routes: undefined }, "the probe could not read the network's set-up"],
    [{ memory: "max" }, "its memory is not limited"],
    [{ swap: undefined }, "it can use swap"],
    [{ cpu: "max 100000" }, "its CPU is not limited"],
    [{ processes: "2048" }, "its processes are not limited"],
    [{ status: STATUS.replaceAll("65533", "0") }, "it does not have the user that was asked for"],
    [{ status: STATUS.replace("0000\n", "0400\n") }, "it has capabilities"],
    [{ status: STATUS.replace("Privs:\t1", "Privs:\t0") }, "it can gain privileges"],
    [{ status: STATUS.replace("comp:\t2", "comp:\t0") }, "its system calls are not filtered"],
    [{ mounts: MOUNTS.replace("ro,", "rw,") }, "its root is writable"],
    [{ mounts: `${MOUNTS}\n/dev/vda /run/secrets ext4 ro 0 0` }, 'it has a mount at "/run/secrets"'],
    [{ mounts: `${MOUNTS}\ntmpfs /run tmpfs rw 0 0` }, 'it has a mount at "/run"'],
  ])("fails on the files %j", (files, fault) => {
    expect(faultsOf({ files })).toEqual([fault]);
  });

  it("finds every limit missing when cgroup v1 has none set", () => {
    const none = { memoryV1: "9223372036854771712", cpuV1: "-1", processesV1: "max" };
    expect(faultsOf({}, none)).toHaveLength(4);
  });

  it("needs no limit on swap where there is none", () => {
    expect(faultsOf({ files: { swap: undefined, meminfo: "SwapTotal:  0 kB" } })).toEqual([]);
  });
});

it("the probe tells a port that listens from one that does not", async () => {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen({ host: "127.0.0.1", port: 0 }), "listening");
  const { port } = server.address();
  expect(await tryListener(port)).toBe("connected");
  await once(server.close(), "close");
  expect(await tryListener(port)).toBe("ECONNREFUSED");
});
