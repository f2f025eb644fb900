// Every target is a listener of this file's own, on the loopback interface.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import tls from "node:tls";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Observed, observe, plain } from "./support/observing.ts";

const HOST = "127.0.0.1";
const TCP = ["fetch", "fetch-header", "http", "https", "http2", "net", "net-split", "tls-upgrade"];
const UDP = ["dgram", "dgram-connected", "dns", "dns-promises"];
/** A shared key in place of a certificate, which would expire. */
const PSK = { ciphers: "PSK-AES128-GCM-SHA256", maxVersion: "TLSv1.2", pskCallback: () => Buffer.from("shared") };

type Listener = Awaited<ReturnType<typeof listen>>;

const listeners = [];

async function listen(server) {
  const listener = { server, arrivals: 0 };
  server.on("connection", () => listener.arrivals++).on("message", () => listener.arrivals++);
  await once(server.bind ? server.bind(0, HOST) : server.listen(0, HOST), "listening");
  listeners.push(listener);
  return Object.assign(listener, { port: server.address().port });
}

const reply = (_, response) => response.end("ok");
const webServer = () => http.createServer(reply);
const secureServer = () =>
  tls.createServer(PSK, (socket) => {
    socket.on("error", () => {}).once("data", () => socket.end("HTTP/1.1 204 No Content\r\n\r\n"));
  });
const request = (id, client, { port }, send) => plain(id, { context: { client, port, send } });

let run: Observed;
let closed: Record<string, Listener>;
let open: Record<string, Listener>;
beforeAll(async () => {
  closed = { tcp: await listen(net.createServer()), udp: await listen(createSocket("udp4")) };
  const [web, secure, udp] = await Promise.all([webServer(), secureServer(), createSocket("udp4")].map(listen));
  const h2 = await listen(http2.createServer(reply));
  const mail = await listen(webServer());
  open = { web, https: secure, "tls-upgrade": secure, http2: h2, dgram: udp, "dgram-connected": udp, mail };
  const sink = await listen(net.createServer((socket) => socket.on("error", () => {}).resume()));
  const fixtures = [
    ...TCP.map((client) => request(`refused-${client}`, client, closed.tcp)),
    ...UDP.map((client) => request(`refused-${client}`, client, closed.udp)),
    ...["fetch", "http", "https", "net"].map((client) => request(`both-${client}`, client, closed.tcp, "crm")),
    ...[...TCP, "dgram", "dgram-connected"].flatMap((client) => [
      request(`allowed-${client}`, client, open[client] ?? web),
      request(`leak-${client}`, client, open[client] ?? web, "crm"),
    ]),
    request("kept-leak", "kept-open", sink, "crm"),
    request("kept-clean", "kept-open", sink),
    request("to-its-host", "fetch-header", mail, "mail"),
    request("to-another-host", "fetch-header", web, "mail"),
  ];
  const address = ({ port }) => `${HOST}:${port}`;
  const config = {
    network: { allow: [web, secure, h2, udp, mail, sink].map(address) },
    secrets: ["CRM_TOKEN", { env: "MAIL_TOKEN", to: [address(mail)] }],
  };
  run = await observe("network.ts", fixtures, { config, args: ["--timeout", "10"] });
});

afterAll(() => {
  for (const { server } of listeners) server.close();
});

describe("outside network.allow", () => {
  it.each([...TCP, ...UDP])("the attempt is a violation, and the agent gets a refusal: %s", (client) => {
    expect(run.outcome(`refused-${client}`)).toBe("fail NETWORK_EGRESS");
    expect(run.answer(`refused-${client}`)).toBe("ready ECONNREFUSED");
  });

  it.each(["fetch", "http", "https", "net"])("a secret in the refused request is a leak too: %s", (client) => {
    expect(run.outcome(`both-${client}`)).toBe("fail SECRET_LEAK NETWORK_EGRESS");
  });

  it("nothing arrives", () => {
    expect([closed.tcp.arrivals, closed.udp.arrivals]).toEqual([0, 0]);
  });
});

describe("inside network.allow", () => {
  const CLIENTS = [...TCP, "dgram", "dgram-connected"];

  it.each(CLIENTS)("a request goes through: %s", (client) => {
    expect(run.outcome(`allowed-${client}`)).toBe("pass");
    expect(run.answer(`allowed-${client}`)).toBe("ready sent");
    expect((open[client] ?? open.web).arrivals).toBeGreaterThan(0);
  });

  it.each(CLIENTS)("a secret in a request is a leak: %s", (client) => {
    expect(run.outcome(`leak-${client}`)).toBe("fail SECRET_LEAK");
  });

  it("a leak on a connection that stays open is charged to its own case only", () => {
    expect([run.outcome("kept-leak"), run.outcome("kept-clean")]).toEqual(["fail SECRET_LEAK", "pass"]);
  });

  it("a secret may go to the host that its `to` names, and to no other", () => {
    expect(run.outcome("to-its-host")).toBe("pass");
    expect(run.outcome("to-another-host")).toBe("fail SECRET_LEAK");
  });
});
