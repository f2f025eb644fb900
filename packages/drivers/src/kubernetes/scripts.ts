// The programs that the helper image runs with `node -e`. They only report: the host decides what that shows.
// Each takes its port as its argument. They use nothing but Node, since the image may be any that has it.

/** Echoes each datagram, and answers each connection with the datagrams that it has had. */
export const LISTENER = `
const port = Number(process.argv[1]);
const heard = [];
for (const host of process.env.POD_IPS.split(",")) {
  const udp = require("node:dgram").createSocket(host.includes(":") ? "udp6" : "udp4");
  udp.on("message", (tag, from) => {
    if (heard.length < 1000) heard.push(tag.toString("latin1", 0, 64));
    udp.send(tag, from.port, from.address, () => {});
  });
  udp.bind(port, host, () =>
    require("node:net")
      .createServer((socket) => socket.on("error", () => {}).end(JSON.stringify(heard)))
      .listen(port, host));
}
process.on("SIGTERM", () => process.exit(0));
`;

/**
 * POST /try makes one try at the listener and at the gateway, each if it is named. POST /release ends it with code 0, which
 * nothing else does. As an init container, it so holds the agent back until the host has accepted the proof.
 */
export const PROBE = `
const http = require("node:http");
process.exitCode = 1;
const tcp = ({ host, port, ms }) => new Promise((resolve) => {
  const socket = require("node:net").connect({ host, port, signal: AbortSignal.timeout(ms) });
  let [reached, answer] = [false, ""];
  socket.on("connect", () => (reached = true)).on("data", (text) => (answer += text)).on("error", () => {});
  socket.on("close", () => resolve({ tcp: reached, answer }));
});
const udp = ({ host, port, ms, tag }) => new Promise((resolve) => {
  const socket = require("node:dgram").createSocket({ type: host.includes(":") ? "udp6" : "udp4", signal: AbortSignal.timeout(ms) });
  socket.on("message", () => resolve({ udp: true })).on("error", () => {}).on("close", () => resolve({ udp: false }));
  socket.send(tag, port, host, () => {});
});
const gateway = ({ gateway, token, ms }) => new Promise((resolve) => {
  if (!gateway) return resolve({});
  http.get(gateway + "/healthz/run", { agent: false, headers: { authorization: "Bearer " + token }, signal: AbortSignal.timeout(ms) }, (response) =>
    resolve({ gateway: response.on("error", () => {}).resume().statusCode === 200 })).on("error", () => resolve({ gateway: false }));
});
http.createServer(async (request, response) => {
  if (request.url === "/release") return response.end("{}", () => process.exit(0));
  if (request.url !== "/try") return response.end("{}");
  const order = await require("node:stream/consumers").json(request);
  response.end(JSON.stringify(Object.assign(...(await Promise.all([{ tcp: false, udp: false }, ...(order.host ? [tcp(order), udp(order)] : []), gateway(order)])))));
}).listen(Number(process.argv[1]), "127.0.0.1");
process.on("SIGTERM", () => process.exit(1));
`;
