// Joins a sandboxed command, whose network namespace has only its own loopback, to the host.
import { once } from "node:events";
import { copyFileSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { OpenTransport } from "./transport.ts";

/** Each sandbox has ports of its own, so these are always free. */
const PORTS = { port: 8701, gatewayPort: 8700 };
const MAX_CONNECTIONS = 16;

/**
 * The host listens on both sockets, in a folder that the sandbox cannot write to. Were the host to connect to a path
 * that the agent controls, the agent could point that at any socket on the machine.
 */
export function sandboxTransport(sandbox: Sandbox, relay: string): OpenTransport {
  return async (gateway) => {
    const dir = realpathSync(mkdtempSync(join(tmpdir(), "trust-boundary-gateway-")));
    const [script, gatewaySocket, agentSocket] = [join(dir, "relay.mjs"), join(dir, "gateway"), join(dir, "agent")];
    const spares = new Set<Socket>();
    const server = createServer((socket) => {
      spares.add(socket);
      for (const ending of ["error", "close"]) socket.on(ending, () => spares.delete(socket));
    });
    server.maxConnections = MAX_CONNECTIONS;
    copyFileSync(relay, script);
    await Promise.all([gateway.listen({ path: gatewaySocket }), once(server.listen(agentSocket), "listening")]);
    const connect = async (signal: AbortSignal): Promise<Socket> => {
      while (server.listening) {
        const [spare] = spares;
        if (spare) {
          spares.delete(spare);
          return spare;
        }
        await sleep(5, undefined, { signal });
      }
      throw new Error("The sandbox has ended.");
    };
    return {
      ...PORTS,
      // The token is inherited, since anyone on the machine can read a command line.
      wrap: ({ argv, env: { EVAL_RUN_TOKEN = "", ...env } }) => ({
        argv: sandbox.command([process.execPath, script, gatewaySocket, agentSocket, ...argv], {
          readable: [dir],
          env,
        }),
        env: { EVAL_RUN_TOKEN },
      }),
      address: { url: new URL(`http://127.0.0.1:${PORTS.port}`), connect },
      close() {
        server.close();
        for (const spare of spares) spare.destroy();
        rmSync(dir, { recursive: true, force: true });
      },
    };
  };
}
