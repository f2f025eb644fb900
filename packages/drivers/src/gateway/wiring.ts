import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Address } from "./client.ts";
import type { Gateway } from "./gateway.ts";

export interface Program {
  argv: string[];
  env: Record<string, string>;
}

/** How a command and its gateway reach each other. */
export interface Wiring {
  /** What to start in order to run the agent's program. */
  wrap(program: Program): Program;
  /** Where the command is to listen, and where it finds the gateway. */
  port: number;
  gatewayPort: number;
  address: Address;
  close(): void;
}

export type Wire = (gateway: Gateway) => Promise<Wiring>;

const ANY_PORT = { host: "127.0.0.1", port: 0 };

export async function onLoopback(gateway: Gateway): Promise<Wiring> {
  const gatewayPort = await gateway.listen(ANY_PORT);
  const holder = createServer().listen(ANY_PORT);
  await once(holder, "listening");
  const { port } = holder.address() as AddressInfo;
  await once(holder.close(), "close");
  return {
    wrap: (program) => program,
    port,
    gatewayPort,
    address: { url: new URL(`http://127.0.0.1:${port}`) },
    close: () => {},
  };
}
