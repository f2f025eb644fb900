// An agent may load an env file itself, over what it was given. It then reads a copy that holds no real key.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename, resolve } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import { intercept } from "../core/wrap.ts";

const realPath = fs.realpathSync.native;

function resolved(path: string): string {
  try {
    return realPath(path);
  } catch {
    return resolve(path);
  }
}

function encoded(text: string, options: unknown): string | Buffer {
  const encoding = typeof options === "string" ? options : (options as { encoding?: string } | undefined)?.encoding;
  return encoding ? Buffer.from(text).toString(encoding as BufferEncoding) : Buffer.from(text);
}

/** `files` has the text for each path. This goes on after any other patch of `fs`, since such a read is no effect. */
export function maskEnvFiles(files: Record<string, string>): void {
  const texts = new Map(Object.entries(files).map(([path, text]) => [resolved(path), text]));
  if (texts.size === 0) return;
  const names = new Set([...Object.keys(files), ...texts.keys()].map((path) => basename(path)));
  const textAt = (file: unknown): string | undefined => {
    const path = file instanceof URL && file.protocol === "file:" ? fileURLToPath(file) : String(file);
    return names.has(basename(path)) ? texts.get(resolved(path)) : undefined;
  };
  const answer = (holder: object, name: string, reply: (text: string, ...args: unknown[]) => unknown): void =>
    intercept(holder, name, function (original, ...args) {
      const text = textAt(args[0] ?? ".env");
      return text === undefined ? original.apply(this, args) : reply(text, ...args.slice(1));
    });
  answer(fs, "readFileSync", encoded);
  answer(fs.promises, "readFile", async (text, options) => encoded(text, options));
  answer(fs, "readFile", (text, ...rest) => process.nextTick(rest.at(-1) as () => void, null, encoded(text, rest[0])));
  answer(fs, "createReadStream", (text, options) => Readable.from([encoded(text, options)]));
  answer(process, "loadEnvFile", (text) => {
    for (const [name, value] of Object.entries(parseEnv(text))) process.env[name] ??= value;
  });
  syncBuiltinESMExports();
}
