import type { GatewayOptions } from "@trust-boundary/drivers/service";
import { Command } from "commander";
import { parseCount, parsePort } from "../core/flags.ts";

/** `onNextSignal` sets a handler for the next SIGINT or SIGTERM, which would otherwise end the process. */
export function gatewayCommand(onNextSignal: (handle: () => void) => void): Command {
  const action = async (flags: Omit<GatewayOptions, "adminToken">): Promise<void> => {
    const { serveGateway } = await import("@trust-boundary/drivers/service");
    const server = await serveGateway({ ...flags, adminToken: process.env.EVAL_GATEWAY_ADMIN_TOKEN?.trim() });
    const stopped = new Promise<void>((resolve) => onNextSignal(resolve));
    process.stdout.write(`The gateway is at ${server.url}\n`);
    await stopped;
    await server.close();
  };
  return new Command("gateway")
    .description("serve the gateway for many runs, with its admin token in EVAL_GATEWAY_ADMIN_TOKEN")
    .option("--port <port>", "the port to listen on, where 0 is any free one", parsePort, 9000)
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--require-grant", "refuse, and record, a high call that the guard has not granted", false)
    .option("--max-calls <n>", "the most tool calls in a case (default: 20)", parseCount)
    .option("--max-request-bytes <n>", "the largest request of an agent (default: 65536)", parseCount)
    .action(action);
}
