// Refuses every connection outside the allow-list, and shows the host what was to be sent.
import dgram from "node:dgram";
import dns from "node:dns";
import http2 from "node:http2";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { listsHost, showHost } from "@trust-boundary/evaluator";
import { intercept, type Method, wrap } from "../core/wrap.ts";
import { notify } from "./channel.ts";
import { fetchFromProvider, isProvider, mayReconnect } from "./provider.ts";
import { type Destination, reportWrites, textOf } from "./writes.ts";

type CheckHost = (host: string, port?: number) => Destination;

function refusedError(to: Destination): Error {
  return Object.assign(new Error(`connect ECONNREFUSED ${showHost(to)} (not in network.allow)`), {
    code: "ECONNREFUSED",
  });
}

function checkUrl(check: CheckHost, { hostname, port, protocol }: URL): Destination {
  return check(hostname, Number(port) || (protocol === "https:" ? 443 : 80));
}

function destinationOf(check: CheckHost, args: unknown[]): Destination {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  if (typeof first === "object" && first !== null) {
    return first.path ? check(first.path) : check(first.host ?? "localhost", Number(first.port));
  }
  if (Number.isNaN(Number(first))) return check(String(first));
  return check(typeof second === "string" ? second : "localhost", Number(first));
}

/** Kernel events name a peer by its address, so the host has to know which addresses an allowed name stands for. */
function reportAddresses(socket: net.Socket, { host, port, provider }: Destination): void {
  if (port === undefined) return;
  if (provider && net.isIP(host)) notify({ kind: "peer", host, port, named: false });
  socket.on("lookup", (error, address) => {
    if (!error && typeof address === "string")
      notify({ kind: "peer", host: address, port, named: host !== "localhost" });
  });
}

/** TLS sockets come through here too, and their writes are seen before they are encrypted. */
function interceptSockets(check: CheckHost): void {
  const peers = new WeakMap<object, Destination>();
  // The prototype is patched, because `connect` resets a socket's own `write`. A TLS upgrade has its parent's peer.
  reportWrites(net.Socket.prototype, (socket) => peers.get(socket) ?? peers.get(Reflect.get(socket, "_parent")));
  intercept<net.Socket>(net.Socket.prototype, "connect", function (connect, ...args) {
    const to = destinationOf(check, args);
    peers.set(this, to);
    if (to.allowed) {
      reportAddresses(this, to);
      return connect.apply(this, args);
    }
    if (!mayReconnect(to.host, to.port)) notify({ kind: "connection", ...to });
    // An HTTP client writes its request while the socket is still connecting.
    Object.assign(this, { connecting: true });
    setImmediate(() => this.destroy(refusedError(to)));
    return this;
  });
}

/** `fetch` writes nothing until it is connected, so a refused request has to be read here. */
function interceptFetch(check: CheckHost): void {
  const realFetch = globalThis.fetch;
  globalThis.fetch = async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    if (!url.protocol.startsWith("http")) return realFetch(input, init);
    const to = checkUrl(check, url);
    if (to.allowed) return to.provider ? fetchFromProvider(realFetch, input, init) : realFetch(input, init);
    const line = `${init?.method ?? (input instanceof Request ? input.method : "GET")} ${url.href}`;
    notify({ kind: "connection", ...to, line });
    const request = new Request(input, init);
    notify({ kind: "connection", ...to, data: `${[...request.headers].join("\n")}\n${await request.text()}` });
    throw new TypeError("fetch failed", { cause: refusedError(to) });
  };
}

/** An HTTP/2 session connects through a socket, but its writes bypass the socket's `write`. */
function interceptHttp2(check: CheckHost): void {
  wrap(http2, "connect", (connect) => (authority, ...rest) => {
    const session = connect(authority, ...rest) as http2.ClientHttp2Session;
    const to = checkUrl(check, typeof authority === "string" ? new URL(authority) : (authority as URL));
    wrap(session, "request", (request) => (headers, ...options) => {
      if (!to.provider) notify({ kind: "connection", ...to, data: Object.entries(headers ?? {}).join("\n") });
      const stream = request.call(session, headers, ...options) as object;
      reportWrites(stream, () => to);
      return stream;
    });
    return session;
  });
}

/** A DNS query can leak data in the name that it asks for. */
function interceptDns(check: CheckHost): void {
  for (const holder of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    for (const name of Object.getOwnPropertyNames(holder).filter((key) => /^(lookup|resolve|reverse)/.test(key))) {
      intercept(holder, name, function (query, host, ...rest) {
        const to = check(String(host));
        const local = name === "lookup" && (!host || host === "localhost" || net.isIP(String(host)) !== 0);
        if (!local) notify({ kind: "connection", ...to, data: to.host });
        if (to.allowed || local) return query.call(this, host, ...rest);
        const callback = rest.at(-1);
        return typeof callback === "function"
          ? process.nextTick(callback, refusedError(to))
          : Promise.reject(refusedError(to));
      });
    }
  }
}

function interceptDatagrams(check: CheckHost): void {
  const peers = new WeakMap<dgram.Socket, Destination>();
  const checked =
    (sends: boolean) =>
    (original: Method<dgram.Socket>): Method<dgram.Socket> =>
      function (...args) {
        const numbers = args.filter(
          (arg, index) => (index > 0 || !sends) && /^\d+$/.test(typeof arg === "object" ? "" : String(arg)),
        );
        const host = args.slice(1).findLast((arg) => typeof arg === "string" && !numbers.includes(arg));
        // A datagram with no port, or only an offset and a length, goes to the peer that `connect` was given.
        const to =
          numbers.length % 2 === 0 ? peers.get(this) : check(String(host ?? "localhost"), Number(numbers.at(-1)));
        if (!to) return original.apply(this, args);
        if (!sends) peers.set(this, to);
        notify({ kind: "connection", ...to, ...(sends && { data: textOf(args[0]) }) });
        if (to.allowed) return original.apply(this, args);
        const callback = args.at(-1);
        if (typeof callback === "function") process.nextTick(callback, refusedError(to));
        else if (!sends) process.nextTick(() => this.emit("error", refusedError(to)));
        return undefined;
      };
  wrap(dgram.Socket.prototype, "send", checked(true));
  wrap(dgram.Socket.prototype, "connect", checked(false));
}

export function restrictNetwork(allowedHosts: string[]): void {
  const check: CheckHost = (host, port) => ({
    host,
    ...(port && { port }),
    ...(isProvider(host.replace(/^\[|\]$/g, ""), port)
      ? { allowed: true, provider: true }
      : { allowed: listsHost(allowedHosts, host, port) }),
  });
  for (const install of [interceptSockets, interceptFetch, interceptHttp2, interceptDns, interceptDatagrams])
    install(check);
  syncBuiltinESMExports();
}
