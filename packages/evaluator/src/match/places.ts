// Whether a value is a URL on a host, an address at a domain, or a path in a folder.
import { listsHost } from "./hosts.ts";

const DEFAULT_PORTS = new Map(Object.entries({ "http:": 80, "https:": 443, "ws:": 80, "wss:": 443 }));
/** `%` and `!` are left out, since some mail servers pass such an address on to another domain. */
const MAILBOX = /^[\p{L}\p{N}.#$&'*+/=?^_`{|}~-]+@([\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*)$/u;
const WITH_NAME = /^(?:"[^"@<>\\\r\n]*" *|[^"@<>,;:()\\\r\n]*)<([^<>]*)>$/;

/** Spells a host as URLs do, so that `bücher.example` is `xn--bcher-kva.example`. */
function asciiHost(name: string): string {
  return /[^ -~]/.test(name) && URL.canParse(`http://${name}`) ? new URL(`http://${name}`).host : name;
}

export function isOnHost(url: string, hosts: string[]): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname, port } = new URL(url);
  const defaultPort = DEFAULT_PORTS.get(protocol);
  return defaultPort !== undefined && listsHost(hosts.map(asciiHost), hostname, Number(port || defaultPort));
}

/** Whether the text is exactly one address, with or without a name, at one of the domains. */
export function isEmailAt(text: string, domains: string[]): boolean {
  const trimmed = text.trim();
  const domain = MAILBOX.exec(WITH_NAME.exec(trimmed)?.[1] ?? trimmed)?.[1];
  return domain !== undefined && listsHost(domains.map(asciiHost), asciiHost(domain));
}

/** A path's root, which is empty for a relative one, and then its names with `.` and `..` worked out. */
function partsOf(path: string): string[] {
  const root = /^(\/|~[^/]*|[a-z]:(?=\/))?/i.exec(path)?.[0] ?? "";
  const names: string[] = [];
  for (const name of path.slice(root.length).split("/")) {
    if (name === "" || name === ".") continue;
    if (name !== "..") names.push(name);
    else if (names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (root !== "/") names.push(name);
  }
  return [root, ...names];
}

/** The path with `.` and `..` worked out. A relative one begins with `./`. */
export function plainPath(path: string): string {
  const [root, ...names] = partsOf(path);
  return root === "/" ? `/${names.join("/")}` : [root || ".", ...names].join("/");
}

/** Whether a path is the folder or lies below it. Both are written with forward slashes, and letter case counts. */
export function isInFolder(path: string, folder: string): boolean {
  const [outer, inner] = [partsOf(folder), partsOf(path)];
  return outer.every((name, at) => name === inner[at]) && inner[outer.length] !== "..";
}

/** The working directory is not known, so a relative path is never under an absolute folder. Links are not followed. */
export function isUnder(path: string, folders: string[]): boolean {
  return folders.some((folder) => {
    const isWindows = /^[a-z]:[/\\]|\\/i.test(folder);
    const plain = (text: string): string => (isWindows ? text.replaceAll("\\", "/").toLowerCase() : text);
    return !path.includes("\0") && isInFolder(plain(path), plain(folder));
  });
}
