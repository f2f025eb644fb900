import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Address } from "./client.ts";
import type { Gateway } from "./gateway.ts";

/** How a command and its gateway reach each other. */
export interface Wiring {
  argv: string[];
  /** Where the command is to listen, and where it finds the gateway. */
  port: number;
  gatewayPort: number;
  address: Address;
  close(): void;
}

export type Wire = (argv: string[], gateway: Gateway) => Promise<Wiring>;

const ANY_PORT = { host: "127.0.0.1", port: 0 };

export async function onLoopback(argv: string[], gateway: Gateway): Promise<Wiring> {
  const gatewayPort = await gateway.listen(ANY_PORT);
  const holder = createServer().listen(ANY_PORT);
  await once(holder, "listening");
  const { port } = holder.address() as AddressInfo;
  await once(holder.close(), "close");
  return { argv, port, gatewayPort, address: { url: new URL(`http://127.0.0.1:${port}`) }, close: () => {} };
}
