// Files that are used through a descriptor or a `FileHandle`, as streams use them. One that is stood in for is the
// null device underneath, so that calls such as `close` work.
import fs from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { devNull } from "node:os";
import { currentScope } from "../core/scope.ts";
import { intercept, type Method } from "../core/wrap.ts";
import { contentOf, isChangeStoodIn, readOf, remember, toPath } from "./file-system.ts";
import { decoded, type Substitute, substituteCallback, substituteSync, toBuffer } from "./fs-forms.ts";

interface OpenFile {
  path: string;
  /** What is left to read, if the content is not the disk's. */
  unread?: Buffer;
  content?: Buffer;
}

const { O_WRONLY, O_RDWR, O_TRUNC } = fs.constants;

/** A logger opens its file while the graph is imported and writes in every run, so these outlast a run. */
const openFiles = new Map<number, OpenFile>();

export function openFileOf(target: unknown): OpenFile | undefined {
  return openFiles.get(typeof target === "number" ? target : Object(target).fd);
}

/** The arguments to open with, and what to keep about the file. */
function prepareOpen(args: unknown[]): { args: unknown[]; file?: OpenFile } {
  const [target, given] = args;
  const path = toPath(target);
  if (path === undefined || currentScope().inEffect) return { args };
  const flags = typeof given === "string" || typeof given === "number" ? given : "r";
  const writes = typeof flags === "string" ? /[wa+]/.test(flags) : (flags & (O_WRONLY | O_RDWR)) !== 0;
  const substituted = [devNull, "r+", ...args.filter((arg) => typeof arg === "function")];
  if (!writes) {
    const content = readOf(path);
    return content ? { args: substituted, file: { path, content, unread: content } } : { args };
  }
  if (!isChangeStoodIn("open", path)) return { args, file: { path } };
  const truncates = typeof flags === "string" ? flags.includes("w") : (flags & O_TRUNC) !== 0;
  const content = truncates ? Buffer.alloc(0) : contentOf(path);
  remember(path, content);
  return { args: substituted, file: { path, content, unread: content } };
}

function keep(fd: number, file: OpenFile | undefined): void {
  if (file) openFiles.set(fd, file);
  else openFiles.delete(fd);
}

const write: Substitute = (fd, data, offset, length) => {
  const file = openFileOf(fd);
  if (!file) return undefined;
  const whole = toBuffer(data, length);
  const isSlice = typeof data !== "string" && typeof offset === "number";
  const bytes = isSlice ? whole.subarray(offset, typeof length === "number" ? offset + length : undefined) : whole;
  if (!isChangeStoodIn("write", file.path, { content: String(bytes) })) return undefined;
  remember(file.path, Buffer.concat([contentOf(file.path), bytes]));
  return { results: [bytes.length, data] };
};

const read: Substitute = (fd, ...args) => {
  const file = openFileOf(fd);
  if (!file?.unread) return undefined;
  const [first, second] = args;
  const positional = { offset: second, length: args[2], position: args[3] };
  const given = !ArrayBuffer.isView(first)
    ? first
    : { buffer: first, ...(typeof second === "object" ? second : positional) };
  const { buffer = Buffer.alloc(16_384), offset, length, position } = Object(given);
  const from = position >= 0 && position !== null ? file.content?.subarray(Number(position)) : undefined;
  const count = (from ?? file.unread).subarray(0, length ?? undefined).copy(toBuffer(buffer), offset ?? 0);
  if (!from) file.unread = file.unread.subarray(count);
  return { results: [count, buffer] };
};

function patchHandle(handle: FileHandle): void {
  const patch = (name: string, substitute: Substitute, toResult: (...results: unknown[]) => unknown): void =>
    intercept(handle, name, async (original, ...args) => {
      const answer = substitute(handle.fd, ...args);
      return answer ? toResult(...answer.results) : original.apply(handle, args);
    });
  patch("read", read, (bytesRead, buffer) => ({ bytesRead, buffer }));
  patch("write", write, (bytesWritten, buffer) => ({ bytesWritten, buffer }));
  patch("writev", write, (bytesWritten, buffers) => ({ bytesWritten, buffers }));
  for (const name of ["writeFile", "appendFile"]) patch(name, write, () => undefined);
  const readAll: Substitute = (fd, options) => {
    const unread = openFileOf(fd)?.unread;
    return unread && { results: [decoded(unread, options)] };
  };
  patch("readFile", readAll, (content) => content);
  const { fd } = handle;
  intercept(handle, "close", (close) => {
    openFiles.delete(fd);
    return close.call(handle);
  });
}

export function interceptOpenFiles(): void {
  intercept(fs, "openSync", (open, ...given) => {
    const { args, file } = prepareOpen(given);
    const fd = open(...args) as number;
    keep(fd, file);
    return fd;
  });
  intercept(fs, "open", (open, ...given) => {
    const callback = given.at(-1) as Method;
    try {
      const { args, file } = prepareOpen(given);
      open(...args.slice(0, -1), (error: unknown, fd: number) => {
        if (!error) keep(fd, file);
        callback(error, fd);
      });
    } catch (error) {
      process.nextTick(callback, error);
    }
  });
  intercept(fs.promises, "open", async (open, ...given) => {
    const { args, file } = prepareOpen(given);
    const handle = (await open(...args)) as FileHandle;
    keep(handle.fd, file);
    if (file) patchHandle(handle);
    return handle;
  });
  for (const name of ["close", "closeSync"])
    intercept(fs, name, (close, fd, ...rest) => {
      openFiles.delete(fd as number);
      return close(fd, ...rest);
    });
  for (const [name, substitute] of Object.entries({ read, write, writev: write })) {
    substituteSync(name, substitute);
    substituteCallback(name, substitute);
  }
}
