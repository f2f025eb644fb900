import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { agentArguments, coveredPaths, gatewayPortOf, limitsOf, relayArguments } from "./arguments.ts";
import { engineOf } from "./engine.ts";

const agent = { runId: "1-a", port: 8080, cpu: 0.5, memoryMiB: 128, deadline: 99 };
const image = { reference: "r/a@sha256:0", env: [], volumes: [], node: "node", variables: {} };
const [docker, podman] = [{ dialect: "docker" }, { dialect: "podman" }];

describe.each([docker, podman])("the flags for $dialect", (engine) => {
  const ofAgent = agentArguments(engine, agent, image, "relay");
  const ofRelay = relayArguments(engine, agent, image, ["--eval", "0"]);

  it("harden and label both containers", () => {
    const both = ["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--no-healthcheck"];
    const labels = ["--label=agent-eval/run-id=1-a", "--label=agent-eval/deadline=99"];
    for (const args of [ofAgent, ofRelay]) expect(args).toEqual(expect.arrayContaining([...both, ...labels]));
  });

  it("put the agent in the relay's namespaces, as another user and with no swap", () => {
    const limits = ["--memory=134217728", "--memory-swap=134217728", "--cpus=0.5"];
    const joined = ["--network=container:relay", "--pid=container:relay", "--user=65532:65532"];
    expect(ofAgent).toEqual(expect.arrayContaining([...limits, ...joined]));
    expect(ofRelay).toEqual(expect.arrayContaining(["--network=none", "--user=65533:65533", "--log-driver=none"]));
  });

  it("name the token's variable without its value, and end before the image", () => {
    expect(ofAgent.filter((arg) => arg.includes("TOKEN"))).toEqual(["--env=EVAL_RUN_TOKEN"]);
    expect(ofAgent.slice(-2)).toEqual(["--", image.reference]);
  });

  it("keep out the host's proxies in the engine's own way", () => {
    expect(ofAgent.includes("--http-proxy=false")).toBe(engine === podman);
    expect(ofAgent.includes("--env=HTTPS_PROXY=")).toBe(engine === docker);
  });

  it("open the low ports only to an agent that has one", () => {
    const sysctl = "--sysctl=net.ipv4.ip_unprivileged_port_start=0";
    expect(ofRelay).not.toContain(sysctl);
    expect(relayArguments(engine, { ...agent, port: 1023 }, image, [])).toContain(sysctl);
  });
});

it("never gives the gateway the agent's port", () => {
  const ports = Array.from({ length: 65535 }, (_, index) => index + 1);
  expect(ports.filter((port) => gatewayPortOf({ port }) === port)).toEqual([]);
});

it("never rounds a small share of the CPU to 0, which means no limit", () => {
  expect(limitsOf({ ...agent, cpu: 1e-7 }).cpu).toBe(0.01);
});

describe("an image's volumes", () => {
  it("are covered on Docker, and ignored by podman", () => {
    const withVolumes = { ...image, volumes: ["/data/", "data", "/tmp/"] };
    expect(coveredPaths(docker, withVolumes)).toEqual(["/data"]);
    expect(agentArguments(docker, agent, withVolumes, "relay")).toContain("--tmpfs=/data:ro,size=4096,mode=755");
    expect(agentArguments(podman, agent, withVolumes, "relay")).toContain("--image-volume=ignore");
  });

  it("cannot add options of their own", () => {
    const path = fc.tuple(
      fc.stringMatching(/^[a-z]{1,8}$/),
      fc.constantFrom(":", ",", "\n"),
      fc.stringMatching(/^[a-z=]*$/),
    );
    const property = fc.property(path, (parts) => {
      expect(() => coveredPaths(docker, { volumes: [`/${parts.join("")}`] })).toThrow(/cannot be made read-only/);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("an engine's description of itself", () => {
  const answer = (info) => ({ ok: true, stdout: JSON.stringify(info), stderr: "" });

  it("shows a `docker` that is podman", () => {
    const engine = engineOf("docker", answer({ host: { os: "linux", arch: "arm64" } }));
    expect(engine).toMatchObject({ program: "docker", dialect: "podman", platform: "linux/arm64" });
  });

  it("leads to a filter of system calls where Docker has none by default", () => {
    const info = { OSType: "linux", Architecture: "x86_64", SecurityOptions: ["name=seccomp,profile=unconfined"] };
    const engine = engineOf("docker", answer(info));
    expect(engine).toMatchObject({ dialect: "docker", platform: "linux/amd64" });
    expect(agentArguments(engine, agent, image, "relay")).toContain("--security-opt=seccomp=builtin");
  });

  it.each([
    [answer({ ServerErrors: ["Is the docker daemon running?"] }), "docker: Is the docker daemon running?"],
    [answer({ OSType: "windows" }), "docker: it does not run Linux containers"],
    [{ ok: false, stdout: "", stderr: "permission denied\n" }, "docker: permission denied"],
  ])("says why it cannot be used (%#)", (result, reason) => {
    expect(engineOf("docker", result)).toBe(reason);
  });
});
