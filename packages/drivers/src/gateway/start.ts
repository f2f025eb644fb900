import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { escapeForTerminal, type GatewayAgent, inputError } from "@trust-boundary/contract";
import { agentEnvironment } from "@trust-boundary/project";
import { Pool } from "../core/pool.ts";
import type { AgentBackend, BackendOptions } from "../core/types.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { spawnAgent } from "./command-endpoint.ts";
import { GatewayDriver } from "./driver.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import { LINGER_MS, START_SECONDS } from "./limits.ts";
import { sandboxTransport } from "./sandbox-transport.ts";
import { loopbackTransport } from "./transport.ts";
import { runBehindGateway, UNKNOWN_GRAPH } from "./trial.ts";
import { connectToAgent } from "./url-endpoint.ts";

export async function startGateway({ url, command = [] }: GatewayAgent, setup: BackendOptions): Promise<AgentBackend> {
  const { project, options, redact } = setup;
  const { located, policy } = project;
  const { config } = project.loaded;
  const sandbox = options.sandbox && url === undefined ? await openSandbox(setup) : undefined;
  const open = (): Promise<AgentEndpoint> =>
    url !== undefined
      ? connectToAgent(url, setup)
      : spawnAgent({
          command,
          cwd: located.root,
          probe: options.probe,
          // A replay's environment has the models' settings and none of their keys.
          env: agentEnvironment(located, config, policy, options.sandbox ? "replay" : "live"),
          seconds: Math.max(START_SECONDS, options.timeoutSeconds),
          openTransport: sandbox
            ? sandboxTransport(sandbox, join(dirname(options.probe), "relay.js"))
            : loopbackTransport,
          redact,
          isSandboxed: sandbox !== undefined,
          audit: sandbox?.audit,
        });
  const first = await open();
  const pool = new Pool([first], {
    size: url === undefined ? options.workers : 1,
    isolate: options.isolate,
    signal: options.signal,
    start: open,
    isAlive: ({ ended }) => ended === undefined,
    stop({ gateway, close }) {
      // These requests came after the last case on this agent, so no trace can hold them.
      for (const refusal of gateway.takeRefusals()) process.emitWarning(escapeForTerminal(redact(refusal)));
      close();
    },
  });
  const failure = await first.ready;
  if (failure !== undefined) {
    pool.close();
    throw inputError(located.name, `The agent is not ready: ${failure}`);
  }
  return {
    graph: UNKNOWN_GRAPH,
    head: { isolation: options.sandbox ? "gateway-sandbox" : "gateway" },
    close: pool.close,
    run: (context, plan) =>
      pool.use(async (endpoint) => {
        // What the agent does while it starts is known only once it is ready.
        await endpoint.ready;
        const driver = new GatewayDriver(endpoint, context, redact);
        const result = await endpoint.workload.record(context, () => runBehindGateway(driver, context, plan));
        if (driver.alive && !pool.isReusedAtOnce) await sleep(LINGER_MS);
        return { ...result, events: [...result.events, ...driver.extraEvents()] };
      }),
  };
}
