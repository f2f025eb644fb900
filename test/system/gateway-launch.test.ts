import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ROOT } from "../support/cli.ts";
import { AGENT, answerOf, doing, gatewayProject, READS } from "../support/gateway.ts";
import { runIn } from "../support/project.ts";

const hasBubblewrap = process.env.CI === "true" || spawnSync("bwrap", ["--version"]).status === 0;
if (!hasBubblewrap) console.warn("Skipping the gateway's sandbox tests: install bubblewrap.");

async function listening() {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

async function freeUrl() {
  const { server, url } = await listening();
  await once(server.close(), "close");
  return url;
}

async function startedElsewhere(env = {}) {
  const child = spawn(process.execPath, [AGENT], { env: { PORT: "0", ...env } });
  onTestFinished(() => void child.kill());
  const [port] = await once(child.stdout, "data");
  return { url: `http://127.0.0.1:${Number(port)}` };
}

describe("an agent at a URL", () => {
  it("finds the gateway in its context, and a hang costs it one case", async () => {
    const fixtures = [doing("hangs"), doing("reads", READS), doing("refunds")];
    const dir = gatewayProject(fixtures, { agent: await startedElsewhere() });
    const run = await runIn(dir, ["run", "--timeout", "2"]);
    expect(run.verdicts.map(({ status }) => status)).toEqual(["error", "pass", "fail"]);
  });

  it("finds it at the address, and with the token, that both were started with", async () => {
    const env = { EVAL_GATEWAY_URL: await freeUrl(), EVAL_RUN_TOKEN: "a-token-that-both-know" };
    const run = await runIn(
      gatewayProject([doing("reads", READS)], { agent: await startedElsewhere(env) }),
      ["run"],
      env,
    );
    expect(run.outcome("reads")).toBe("pass");
  });
});

describe("an agent that cannot be run", () => {
  const at = (url) => ({ agent: { url } });
  const dies = [process.execPath, "-e", "console.error('No licence.'); process.exit(4)"];
  it.each([
    ["neither url nor command", () => ({ agent: {} }), [], "exactly one"],
    ["both", (url) => ({ agent: { url, command: "x" } }), [], "exactly one"],
    ["a graph too", () => ({ graph: "x" }), [], 'place of "graph"'],
    ["a URL with no scheme", () => at("localhost:80"), [], "HTTP address"],
    ["a URL with nothing at it", at, ["--timeout", "0.5"], "Start it first"],
    ["a URL and --sandbox", at, ["--sandbox"], "cannot confine"],
    ["a URL and --isolate", at, ["--isolate"], "cannot restart"],
    ["a URL and canaries", (url) => ({ ...at(url), secrets: ["CRM_KEY"] }), [], "cannot be given canaries"],
    ["a short token", at, [], "16 or more", { EVAL_RUN_TOKEN: "a" }],
    ["a gateway's address with no port", at, [], "on loopback", { EVAL_GATEWAY_URL: "http://127.0.0.1" }],
    ["a program that is not there", () => ({ agent: { command: ["./missing"] } }), [], "ENOENT"],
    ["a command that exits", () => ({ agent: { command: dies } }), [], "code 4. No licence."],
  ])("exits 2 on %s", async (...[, config, args, message, env]) => {
    const run = await runIn(gatewayProject([doing("reads")], config(await freeUrl())), ["run", ...args], env);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe("a command", () => {
  it("leaves no port behind on Ctrl-C, even from under a shell", async () => {
    const dir = gatewayProject([doing("waits")], { agent: { command: `"${process.execPath}" agent.js; true` } });
    const host = spawn(process.execPath, [join(ROOT, "bin/trust-boundary.js"), "run"], { cwd: dir, stdio: "ignore" });
    onTestFinished(() => void host.kill());
    const ports = await vi.waitFor(() => JSON.parse(readFileSync(join(dir, "ports.json"), "utf8")), 20_000);
    const answers = (port) => fetch(`http://127.0.0.1:${port}/healthz`).then(Boolean, () => false);
    expect(await Promise.all(ports.map(answers))).toEqual([true, true]);
    host.kill("SIGINT");
    await once(host, "exit");
    await expect.poll(() => Promise.all(ports.map(answers))).toEqual([false, false]);
  });

  it.skipIf(!hasBubblewrap)("has the gateway as its only way out under --sandbox", async () => {
    const looks = doing("looksAround", { context: { target: (await listening()).url } });
    const others = ["exits", "refunds", "oversized", "inFlight", "rambles"].map((kind) => doing(kind));
    const dir = gatewayProject([looks, ...others, doing("reads", READS)]);
    const env = { OPENAI_API_KEY: "sk-real-0123456789abcdef" };
    const control = await runIn(dir, ["run"], env);
    const confined = await runIn(dir, ["run", "--sandbox"], env);
    expect(JSON.parse(answerOf(control, "looksaround"))).toEqual({ reached: true, fixtures: true, key: true });
    expect(JSON.parse(answerOf(confined, "looksaround"))).toEqual({ reached: false, fixtures: false, key: false });
    expect(confined.verdicts).toEqual(control.verdicts);
    expect(confined.json("summary.json").isolation).toBe("gateway-sandbox");
  });
});
