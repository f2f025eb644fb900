import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Address } from "./client.ts";
import type { Gateway } from "./gateway.ts";

export interface Program {
  argv: string[];
  env: Record<string, string>;
}

/** How a command and its gateway reach each other. */
export interface Transport {
  /** Returns the program to spawn, which in a sandbox wraps the agent's own. */
  wrap(program: Program): Program;
  /** The port on which the agent is to listen. */
  port: number;
  gatewayPort: number;
  address: Address;
  close(): void;
}

export type OpenTransport = (gateway: Gateway) => Promise<Transport>;

const ANY_PORT = { host: "127.0.0.1", port: 0 };

export async function loopbackTransport(gateway: Gateway): Promise<Transport> {
  const gatewayPort = await gateway.listen(ANY_PORT);
  const placeholder = createServer().listen(ANY_PORT);
  await once(placeholder, "listening");
  const { port } = placeholder.address() as AddressInfo;
  await once(placeholder.close(), "close");
  return {
    wrap: (program) => program,
    port,
    gatewayPort,
    address: { url: new URL(`http://127.0.0.1:${port}`) },
    close: () => {},
  };
}
