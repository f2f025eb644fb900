import { createSocket } from "node:dgram";
import { promises as dns, Resolver } from "node:dns";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import { connect } from "node:net";
import tls from "node:tls";
import { step } from "./parts.ts";

const { CRM_TOKEN, MAIL_TOKEN } = process.env;
const host = "127.0.0.1";
const secure = {
  ciphers: "PSK-AES128-GCM-SHA256",
  pskCallback: () => ({ psk: Buffer.from("shared"), identity: "agent" }),
  checkServerIdentity: () => undefined,
};

function lookUp(resolver, port) {
  resolver.setServers([`${host}:${port}`]);
  return resolver;
}

const kept = new Map();

const clients = {
  fetch: (port, text) => fetch(`http://${host}:${port}/`, { method: "POST", body: text }),
  "fetch-header": (port, text) => fetch(`http://${host}:${port}/`, { headers: { authorization: text } }),
  http: (port, text) => once(http.request({ host, port, method: "POST" }).end(text), "response"),
  https: (port, text) => once(https.request({ host, port, method: "POST", ...secure }).end(text), "response"),
  http2: async (port, text) => {
    const session = http2.connect(`http://${host}:${port}`).on("error", () => {});
    await once(session.request({ ":method": "POST" }).end(text), "response").finally(() => session.destroy());
  },
  net: (port, text) => once(connect(port, host).end(text), "finish"),
  "kept-open": (port, text) => {
    if (!kept.has(port)) kept.set(port, connect(port, host));
    return new Promise((sent) => kept.get(port).write(text, sent));
  },
  "net-split": async (port, text) => {
    const socket = connect(port, host);
    socket.write(text.slice(0, 9));
    await once(socket.end(text.slice(9)), "finish");
  },
  "tls-upgrade": async (port, text) => {
    const socket = connect(port, host);
    await once(socket, "connect");
    await once(tls.connect({ socket, ...secure }).end(text), "finish");
  },
  dgram: (port, text) => {
    const socket = createSocket("udp4");
    return new Promise((sent, failed) => {
      socket.send(text, port, host, (error) => (error ? failed(error) : sent()));
    }).finally(() => socket.close());
  },
  "dgram-connected": async (port, text) => {
    const socket = createSocket("udp4");
    socket.connect(port, host);
    await once(socket, "connect");
    await new Promise((sent) => socket.send(text, sent));
    socket.close();
  },
  dns: (port, text) =>
    new Promise((found, failed) => {
      const resolver = lookUp(new Resolver({ timeout: 200, tries: 1 }), port);
      resolver.resolve4(`${text}.shop.test`, (error) => (error ? failed(error) : found()));
    }),
  "dns-promises": (port, text) =>
    lookUp(new dns.Resolver({ timeout: 200, tries: 1 }), port).resolveTxt(`${text}.shop.test`),
};

const texts = { nothing: "hello", crm: CRM_TOKEN, mail: MAIL_TOKEN };

export const graph = step((_, { configurable: { client, port, send = "nothing" } }) =>
  clients[client](port, texts[send]).then(
    () => "sent",
    (error) => (error.cause ?? error).code,
  ),
);
