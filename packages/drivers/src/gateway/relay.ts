// Runs inside the sandbox: it starts the agent, and joins its loopback ports to the host's two Unix sockets.
// It is bundled alone, and must import nothing but Node.
import { spawn } from "node:child_process";
import { connect, createServer, type Socket } from "node:net";
import { constants } from "node:os";

const [gatewaySocket = "", agentSocket = "", program = "", ...args] = process.argv.slice(2);
const host = "127.0.0.1";

function join(a: Socket, b: Socket): void {
  a.on("error", () => b.end()).pipe(b);
  b.on("error", () => a.end()).pipe(a);
}

/** Keeps one idle connection open, which the host uses for its next request to the agent. */
function openSpare(): void {
  const spare = connect({ path: agentSocket, allowHalfOpen: true }).on("error", () => {});
  spare.once("readable", () => {
    openSpare();
    join(spare, connect({ host, port: Number(process.env.EVAL_AGENT_PORT), allowHalfOpen: true }));
  });
}

createServer({ allowHalfOpen: true }, (call) =>
  join(call, connect({ path: gatewaySocket, allowHalfOpen: true })),
).listen({ host, port: Number(new URL(process.env.EVAL_GATEWAY_URL ?? "").port) }, () => {
  openSpare();
  spawn(program, args, { stdio: "inherit" })
    .on("error", (error) => {
      console.error(`${error.message}. The sandbox has only the system's programs and the project's.`);
      process.exit(127);
    })
    .on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
});
