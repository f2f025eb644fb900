// Takes values out of a record that may hold anything. A value of the wrong type reads as absent.
import { constants } from "node:os";
import { posix } from "node:path";
import type { KernelEvent } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export type Fields = Record<string, unknown>;

/** An event as a source's parser gives it. */
export type ParsedEvent = Omit<KernelEvent, "version" | "time" | "at">;

export interface JsonSource {
  name: NonNullable<KernelEvent["source"]>;
  recognises(record: Fields): boolean;
  /** `json` is the record's text. */
  parse(record: Fields, json: string): ParsedEvent;
}

const MAX_NAME_LENGTH = 15;
const NOTHING: Fields = Object.freeze({});
const ERROR_NAMES = new Map(Object.entries(constants.errno).map(([name, number]) => [number, name]));
/** Linux's numbers, where another system that reads the capture has different ones. */
const LINUX_ERRORS = {
  11: "EAGAIN",
  38: "ENOSYS",
  39: "ENOTEMPTY",
  101: "ENETUNREACH",
  111: "ECONNREFUSED",
  115: "EINPROGRESS",
};
for (const [number, name] of Object.entries(LINUX_ERRORS)) ERROR_NAMES.set(Number(number), name);

export function fields(value: unknown): Fields {
  return isObject(value) ? value : NOTHING;
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" && value !== "<NA>" ? value : undefined;
}

/** Also reads digits in text, and protobuf's `{value}` wrapper. */
export function integer(value: unknown): number | undefined {
  const plain = isObject(value) ? value.value : value;
  const number = typeof plain === "string" && /^-?\d+$/.test(plain) ? Number(plain) : plain;
  return Number.isSafeInteger(number) ? (number as number) : undefined;
}

export function natural(value: unknown): number | undefined {
  const number = integer(value);
  return number !== undefined && number >= 0 ? number : undefined;
}

export function naturals(values: unknown[]): number[] | undefined {
  const numbers = values.flatMap((value) => natural(value) ?? []);
  return numbers.length > 0 ? numbers : undefined;
}

export function strings(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : undefined;
}

/** Splits a command line at spaces, except inside double quotes. */
export function words(line: unknown): string[] | undefined {
  return text(line)
    ?.match(/"[^"]*"(?= |$)|[^ ]+/g)
    ?.map((word) => word.replace(/^"(.*)"$/s, "$1"));
}

/** The error that a call's negative result stands for. A connection that is still being made has not failed. */
export function errorOf(result: number | undefined): string | undefined {
  if (result === undefined || result >= 0) return undefined;
  return errorNamed(ERROR_NAMES.get(-result) ?? `errno ${-result}`);
}

export function errorNamed(name: unknown): string | undefined {
  return name === "EINPROGRESS" || name === "SUCCESS" ? undefined : text(name);
}

export function containerId(value: unknown): string | undefined {
  const id = text(value)
    ?.replace(/^[\w-]+:\/\//, "")
    .toLowerCase();
  return id === "host" ? undefined : text(id);
}

export function resolvePath(path: string | undefined, cwd?: string): string | undefined {
  if (path === undefined || path.startsWith("/")) return path;
  return cwd?.startsWith("/") ? posix.join(cwd, path) : path;
}

/** The kernel names a process after the path that started it. A caller can choose the first argument, so that has to agree. */
export function startedAs(name: string | undefined, first: string | undefined, cwd?: string): string | undefined {
  if (name === undefined || first === undefined || posix.basename(first).slice(0, MAX_NAME_LENGTH) !== name)
    return name;
  return first.includes("/") ? resolvePath(first, cwd) : first;
}

export function peerOf(host: unknown, port?: unknown): KernelEvent["peer"] {
  const address = text(host)?.replace(/^::ffff:(?=\d+\.)/i, "");
  return address === undefined ? undefined : { host: address, port: natural(port) };
}

/** Reads the members of a C `sockaddr`, by their names. */
export function peerOfSockaddr(address: Fields): KernelEvent["peer"] {
  return peerOf(address.sin_addr ?? address.sin6_addr ?? address.sun_path, address.sin_port ?? address.sin6_port);
}

export function unreadable(message: string): ParsedEvent {
  return { kind: "unreadable", message };
}
