// Finds the peer that a call tries to reach.
import { hostname } from "node:os";
import { posix } from "node:path";
import type { SyscallEvent } from "@trust-boundary/contract";
import type { Call } from "./lines.ts";

export type Peer = Pick<SyscallEvent, "port" | "internal"> & { host: string };

export const SOCKET_CALLS = ["socket", "bind", "listen", "getsockname", "connect", "sendto", "sendmsg", "sendmmsg"];

const LOOPBACK = /^(127\.|::1?$|0\.0\.0\.0$)/;
const OWN_NAME = /^(localhost|[\d.]+\.127\.in-addr\.arpa|(0\.){4}in-addr\.arpa|[01]\.(0\.){31}ip6\.arpa)$/;
const DNS_PORT = 53;
const DNS_HEADER_BYTES = 12;

function textAt({ tokens }: Call, index: string | undefined): string | undefined {
  const token = tokens[Number(index)];
  return token?.kind === "text" ? token.bytes.toString() : undefined;
}

/** Every address among a call's arguments. Netlink is how a program asks the kernel about its own interfaces. */
function addressesOf(call: Call, cwd: string): Peer[] {
  return [...call.flags.matchAll(/\{sa_family=AF_(\w+)([^}]*)\}/g)].flatMap(([, family = "", fields = ""]): Peer[] => {
    const text = textAt(call, /\$(\d+)/.exec(fields)?.[1]);
    if (family === "NETLINK" || family === "UNSPEC") return [];
    if (family === "UNIX")
      return text === undefined ? [] : [{ host: fields.includes("=@") ? `@${text}` : posix.resolve(cwd, text) }];
    if (!family.startsWith("INET") || text === undefined) return [{ host: `AF_${family}` }];
    return [{ host: text.replace(/^::ffff:(?=\d+\.)/, ""), port: Number(/htons\((\d+)\)/.exec(fields)?.[1] ?? 0) }];
  });
}

/** The name that a DNS query asks about. */
function nameInQuery(bytes: Buffer): string | undefined {
  const labels: string[] = [];
  let at = DNS_HEADER_BYTES;
  for (let length = bytes[at]; length !== undefined && length > 0 && length < 64; length = bytes[at]) {
    labels.push(bytes.subarray(at + 1, at + 1 + length).toString());
    at += length + 1;
  }
  return labels.length > 0 && bytes[at] === 0 && bytes[5] === 1 ? labels.join(".") : undefined;
}

function isNameServer({ host, port }: Peer): boolean {
  return port === DNS_PORT && LOOPBACK.test(host);
}

/** `T` is whatever the caller wants to keep with a peer until it is known to count. */
export class SocketCalls<T> {
  /** The ports and socket paths that traced code listens on. */
  readonly #own = new Set<string>();
  readonly #bound = new Set<string>();
  readonly #datagrams = new Set<string>();
  readonly #nameServers = new Set<string>();
  /**
   * Connecting a datagram socket sends nothing. The C library does it on loopback to choose among addresses, and to
   * look up a name, which says more than the name server's address. So it counts only if it turns out to be neither.
   */
  readonly #undecided = new Map<string, [Peer, T]>();

  peersOf(call: Call, cwd: string, kept: T): Peer[] {
    const { name, flags, tokens, opened, error } = call;
    const socket = tokens[0]?.kind === "descriptor" ? tokens[0].path : "";
    const addresses = addressesOf(call, cwd);
    if (name === "socket" && opened !== undefined && /^AF_INET6?, SOCK_DGRAM/.test(flags)) this.#datagrams.add(opened);
    if (name === "socket") return [];
    if (name === "bind" || name === "listen" || name === "getsockname") {
      if (name === "listen" || (name === "bind" && error === undefined)) this.#bound.add(socket);
      if (this.#bound.has(socket)) for (const peer of addresses) this.#own.add(this.#keyOf(peer, socket));
      if (!this.#nameServers.has(socket)) this.#undecided.delete(socket);
      return [];
    }
    if (addresses.some(isNameServer)) this.#nameServers.add(socket);
    const [address] = addresses;
    if (name === "connect" && address && this.#datagrams.has(socket) && LOOPBACK.test(address.host)) {
      if (address.port !== 0) this.#undecided.set(socket, [address, kept]);
      return [];
    }
    const names = this.#nameServers.has(socket)
      ? tokens.flatMap((token) => (token.kind === "text" ? (nameInQuery(token.bytes) ?? []) : []))
      : [];
    if (names.length === 0) return addresses.map((peer) => this.#marked(peer, socket));
    this.#undecided.delete(socket);
    return names.map((host) => (OWN_NAME.test(host) || host === hostname() ? { host, internal: true } : { host }));
  }

  takeUndecided(): [Peer, T][] {
    const peers = [...this.#undecided];
    this.#undecided.clear();
    return peers.map(([socket, [peer, kept]]) => [this.#marked(peer, socket), kept]);
  }

  #keyOf({ host, port }: Peer, socket: string): string {
    return port === undefined ? host : `${this.#datagrams.has(socket) ? "udp" : "tcp"} ${port}`;
  }

  #marked(peer: Peer, socket: string): Peer {
    const isOwn = this.#own.has(this.#keyOf(peer, socket)) && (peer.port === undefined || LOOPBACK.test(peer.host));
    return isOwn ? { ...peer, internal: true } : peer;
  }
}
