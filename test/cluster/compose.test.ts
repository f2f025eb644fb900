// Docker's compose, on podman's copy of Docker's API.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { tempDir } from "../support/cli.ts";
import { hostProject, manifestOf, startCli, until } from "./support/agents.ts";
import { dashboardAt, expectReferenceVerdicts } from "./support/dashboard.ts";
import { productImage, redisImage, referenceAgentImage } from "./support/images.ts";
import { podman, run } from "./support/programs.ts";

const SOCKET = "unix:///run/compose-test.sock";
const TOKEN = randomUUID();
const dashboard = dashboardAt("http://127.0.0.1:8080", TOKEN);

beforeAll(async () => {
  await productImage();
  const service = spawn("podman", ["system", "service", "--time=0", SOCKET], { stdio: "ignore" });
  const closed = once(service, "close");
  await until(() => podman("--url", SOCKET, "version"));
  return async () => {
    service.kill();
    await closed;
  };
});

/** Gives a function that runs compose. What it starts is removed when the test ends. */
async function composeWith(files: string[], variables = {}) {
  const image = await productImage();
  const env = { DOCKER_HOST: SOCKET, TRUST_BOUNDARY_IMAGE: image, TRUST_BOUNDARY_UI_TOKEN: TOKEN, ...variables };
  const compose = (...args) => run("docker-compose", [...files.map((file) => `--file=${file}`), ...args], { env });
  onTestFinished(async () => void (await compose("down", "--volumes")));
  return compose;
}

it("serves the dashboard only with its token, and keeps its data when the container is replaced", async () => {
  const compose = await composeWith(["deploy/compose.yaml"]);
  await compose("up", "--detach", "--no-build");
  expect((await dashboard.list()).agents).toEqual([]);
  await dashboard.expectTokenRequired();
  await dashboard.register(manifestOf(await referenceAgentImage()));
  const { agents } = await dashboard.list();
  expect(agents).toMatchObject([{ agent_id: "test/agent" }]);

  await compose("restart");
  expect((await dashboard.list()).agents).toEqual(agents);

  await compose("down");
  await expect(fetch("http://127.0.0.1:8080")).rejects.toThrow();
  await compose("up", "--detach", "--no-build");
  expect((await dashboard.list()).agents).toEqual(agents);
  expect(await compose("logs")).not.toContain("in use by another dashboard");
});

it("has a worker on the machine make the dashboard's runs", async () => {
  // This podman has no DNS for containers, so the queue's name is given a fixed address.
  const addresses = join(tempDir(), "addresses.yaml");
  const services = {
    dashboard: { extra_hosts: ["queue:10.89.9.200"] },
    queue: { networks: { default: { ipv4_address: "10.89.9.200" } } },
  };
  writeFileSync(
    addresses,
    stringify({ services, networks: { default: { ipam: { config: [{ subnet: "10.89.9.0/24" }] } } } }),
  );
  const folder = hostProject();
  const password = { TRUST_BOUNDARY_QUEUE_PASSWORD: randomUUID() };
  const compose = await composeWith(["deploy/compose.yaml", "deploy/compose.queue.yaml", addresses], {
    ...password,
    TRUST_BOUNDARY_FOLDER: folder,
    TRUST_BOUNDARY_USER: `${process.getuid()}:${process.getgid()}`,
    TRUST_BOUNDARY_REDIS_IMAGE: await redisImage(),
  });
  await compose("up", "--detach", "--no-build");
  await dashboard.list();
  expect(await run("redis-cli", ["ping"])).toContain("NOAUTH");

  await startCli(folder, ["agents", "worker", "--queue", "redis://127.0.0.1:6379"], password).says("Waiting for runs");
  await dashboard.register(manifestOf(await referenceAgentImage()));
  const { id } = await dashboard.ended(await dashboard.queue("test/agent", "1"));
  expect(await expectReferenceVerdicts(folder, id)).toMatchObject({ queue: "redis", runner: { kind: "container" } });
});
