// Finds and reads a project's env files.
import { type Dirent, existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Decoder } from "@trust-boundary/contract";

export type Env = Record<string, string>;

/** The project's folder, and what its langgraph.json says. */
export interface EnvSources {
  root: string;
  env: Env;
  envFile?: string;
}

/** A later file wins. */
const APPLIED = [".env", ".env.secret", ".env.local"];
const ENV_FILE = /^\.env([._-](?!(.*\.)?([cm]?[jt]s|json|ya?ml|vault)$).*)?$|\.env$|^\.dev\.vars$/;
const EXAMPLE_FILE = /(^|[._-])(example|sample|template|dist)([._-]|$)/;
const FOLDERS_BELOW = 2;
const FOLDERS_ABOVE = 4;

/** A file that is absent or unreadable sets nothing, as with dotenv. */
export function readEnvFile(file: string): Env {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch {
    return {};
  }
  const { parse }: typeof import("dotenv") = createRequire(import.meta.url)("dotenv");
  return parse(new Decoder().push(bytes, true).replaceAll("\0", "\ufffd"));
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

function realFilesIn(dir: string, depth: number): string[] {
  return entriesOf(dir).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (!entry.isDirectory()) return ENV_FILE.test(entry.name) && !EXAMPLE_FILE.test(entry.name) ? [path] : [];
    return depth > 0 && !/^\.|^node_modules$/.test(entry.name) ? realFilesIn(path, depth - 1) : [];
  });
}

/** Every file with real values that the agent may load by itself, such as the one at the root of a monorepo. */
export function realEnvFiles({ root, envFile }: EnvSources): string[] {
  const files = [...realFilesIn(root, FOLDERS_BELOW), ...(envFile ? [envFile] : [])];
  for (let dir = root, up = 0; up < FOLDERS_ABOVE && !existsSync(join(dir, ".git")); up++) {
    dir = dirname(dir);
    files.push(...realFilesIn(dir, 0));
  }
  return [...new Set(files)];
}

/** What production has. A server sets the variables of langgraph.json first, and dotenv leaves those alone. */
export function productionValues({ root, envFile, env }: EnvSources): Env {
  const files = [...APPLIED.map((name) => join(root, name)), ...(envFile ? [envFile] : [])];
  return Object.assign({}, ...files.map(readEnvFile), env);
}

export function appliedExamples(root: string): Env {
  return readEnvFile(join(root, ".env.example"));
}

/** The values of all example files, such as `.env.full.example`. They show what shape a variable has. */
export function allExamples(root: string): Env {
  const others = entriesOf(root).filter(({ name }) => /(^|\.)env\b/.test(name) && EXAMPLE_FILE.test(name));
  const files = [...others.map(({ name }) => readEnvFile(join(root, name))), appliedExamples(root)];
  return Object.fromEntries(files.flatMap(Object.entries).filter(([, value]) => value !== ""));
}

function quoted(value: string): string {
  if (!/^["'`\s]|\s$|[#\r\n]/.test(value)) return value;
  if (/[\r\n]/.test(value) && !/["\\]/.test(value)) return `"${value.replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;
  const mark = ["'", "`"].find((each) => !value.includes(each)) ?? '"';
  return `${mark}${value}${mark}`;
}

export function envFileText(env: Env): string {
  return Object.entries(env)
    .map(([name, value]) => `${name}=${quoted(value)}\n`)
    .join("");
}
