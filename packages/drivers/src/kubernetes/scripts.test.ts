import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished, vi } from "vitest";
import { freePort } from "../../../../test/support/redis.ts";
import { serveGateway } from "../service/server.ts";
import { LISTENER, PROBE } from "./scripts.ts";

const host = "127.0.0.1";

async function start(script) {
  const port = await freePort();
  const child = spawn(process.execPath, ["-e", script, String(port)], { env: { POD_IPS: host } });
  onTestFinished(() => child.kill("SIGKILL"));
  const post = async (path, body) =>
    (await fetch(`http://${host}:${port}${path}`, { method: "POST", body: JSON.stringify(body) })).json();
  return { child, port, post, exited: once(child, "exit") };
}

const eventually = (check) => vi.waitFor(check, 20_000);

it("reports a listener that is reached, with the datagrams that it has had, and one that is not", async () => {
  const [probe, listener] = [await start(PROBE), await start(LISTENER)];
  const order = { host, port: listener.port, ms: 500, tag: "first", gateway: `http://${host}:${probe.port}` };
  const reached = { tcp: true, udp: true, gateway: true, answer: expect.stringContaining('"first"') };
  await eventually(async () => expect(await probe.post("/try", order)).toEqual(reached));

  listener.child.kill();
  await listener.exited;
  const tried = await probe.post("/try", { ...order, gateway: `http://${host}:${listener.port}` });
  expect(tried).toEqual({ tcp: false, udp: false, gateway: false, answer: "" });
});

it("counts a gateway as reached only if it knows the run's token", async () => {
  const adminToken = "a".repeat(32);
  const [probe, gateway] = [await start(PROBE), await serveGateway({ host, port: 0, adminToken })];
  onTestFinished(gateway.close);
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${adminToken}` },
    body: '{"run_id":"a","policy":{}}',
  };
  const { run_token } = await (await fetch(`${gateway.url}/runs`, request)).json();
  const reaches = async (token) => (await probe.post("/try", { gateway: gateway.url, token, ms: 5000 })).gateway;
  await eventually(async () => expect(await reaches(run_token)).toBe(true));
  expect(await reaches("another")).toBe(false);
});

it("ends the probe with code 0 only when the host releases it", async () => {
  const [released, stopped] = [await start(PROBE), await start(PROBE)];
  await eventually(() => Promise.all([released.post("/healthz"), stopped.post("/healthz")]));
  await released.post("/release");
  stopped.child.kill();
  expect((await released.exited)[0]).toBe(0);
  expect((await stopped.exited)[0]).not.toBe(0);
});
