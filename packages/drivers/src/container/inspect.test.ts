import { describe, expect, it } from "vitest";
import { containerFaults } from "./inspect.ts";

const limits = { memoryBytes: 1000, cpu: 0.5, processes: 256 };
const expected = { relayId: "relay", limits, env: ["LANG=C", "PORT=80"], hasSwap: true };
const config = { User: "65532:65532", Env: ["LANG=C", "PORT=80", "PATH=/bin", "HTTP_PROXY="] };
const hostConfig = {
  NetworkMode: "container:relay",
  PidMode: "container:relay",
  ReadonlyRootfs: true,
  CapDrop: ["ALL"],
  SecurityOpt: ["no-new-privileges"],
  Tmpfs: { "/tmp": "rw,size=268435456", "/data": "ro,size=4096" },
  LogConfig: { Config: { "max-size": "1m" } },
  Memory: 1000,
  MemorySwap: 1000,
  NanoCpus: 5e8,
  PidsLimit: 256,
};

function faultsOf({ HostConfig = {}, Config = {}, ...rest } = {}, changes = {}) {
  const container = { ...rest, Config: { ...config, ...Config }, HostConfig: { ...hostConfig, ...HostConfig } };
  return containerFaults(container, { ...expected, ...changes });
}

describe("the check of a created container", () => {
  it("accepts Docker's form and podman's", () => {
    expect(faultsOf()).toEqual([]);
    expect(
      faultsOf({ BoundingCaps: null, HostConfig: { CapDrop: ["CAP_CHOWN"], LogConfig: { Size: "1MB" } } }),
    ).toEqual([]);
  });

  it.each([
    [{ NetworkMode: "bridge" }, "it is not in the network namespace that was probed"],
    [{ PidMode: "host" }, "it is not in the relay's process namespace"],
    [{ IpcMode: "host" }, "it shares the machine's memory segments"],
    [{ ReadonlyRootfs: false }, "its root is writable"],
    [{ CapDrop: null }, "it has capabilities"],
    [{ CapAdd: ["NET_ADMIN"] }, "it has capabilities"],
    [{ Privileged: true }, "it has capabilities"],
    [{ SecurityOpt: ["no-new-privileges=false"] }, "it can gain privileges"],
    [{ SecurityOpt: ["no-new-privileges", "seccomp=unconfined"] }, "its system calls are not filtered"],
    [{ Devices: [{}] }, "it has a device of the machine's"],
    [{ LogConfig: { Size: "0B" } }, "its log is not limited"],
    [{ Memory: 0 }, "its memory is not limited as asked"],
    [{ MemorySwap: -1 }, "it can use swap"],
    [{ NanoCpus: 0 }, "its CPU is not limited as asked"],
    [{ PidsLimit: null }, "its processes are not limited as asked"],
    [{ Tmpfs: { "/tmp": "rw" } }, "its /tmp is not limited as asked"],
    [{ Tmpfs: { ...hostConfig.Tmpfs, "/run": "rw" } }, 'it has a mount at "/run"'],
  ])("refuses %j", (HostConfig, fault) => {
    expect(faultsOf({ HostConfig })).toEqual([fault]);
  });

  it.each([
    [{ Config: { User: "" } }, "its user is not 65532:65532"],
    [{ Config: { Env: ["HTTPS_PROXY=http://me:secret@proxy"] } }, 'it was given the variable "HTTPS_PROXY"'],
    [{ Config: { Env: ["LANG=the host's"] } }, 'it was given the variable "LANG"'],
    [{ BoundingCaps: ["CAP_CHOWN"] }, "it has capabilities"],
    [{ Mounts: [{ Type: "volume", Destination: "/var/db" }] }, 'it has a mount at "/var/db"'],
    [{ Mounts: [{ Type: "volume", Destination: "/data" }] }, 'it has a mount at "/data"'],
  ])("refuses %j", (change, fault) => {
    expect(faultsOf(change)).toEqual([fault]);
  });

  it("needs no limit on swap where there is none", () => {
    expect(faultsOf({ HostConfig: { MemorySwap: -1 } }, { hasSwap: false })).toEqual([]);
  });

  it("refuses a description that says nothing", () => {
    expect(containerFaults({ Id: "a" }, expected)).toContain("it is not in the network namespace that was probed");
  });
});
