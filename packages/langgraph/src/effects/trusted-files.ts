// Tells the project's own code and prompts from the data that it reads. A name alone does not make a file trusted,
// since an upload may be called `config.json` and a repository under review is full of code.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, sep } from "node:path";
import { callers, isInstalled, packageOf, projectPath } from "../core/caller.ts";
import { mentionsWord } from "./tokens.ts";

/** It is saved before the probe replaces it. */
const { existsSync } = fs;

const NOT_TEXT = /\.(node|wasm|map|pem|crt|key)$|^\.env/i;
const SCRIPT = /\.[cm]?[jt]sx?$/i;
const CODE = /\.(lock|proto|graphql|prisma|sql|toml|ini|hbs|mustache|j2|ejs)$/i;
const MANIFEST = /^(package(-lock)?|[jt]sconfig.*|langgraph|trust-boundary.*)\.(json|ya?ml)$/;
const OWN_WORD = "(prompts?|instructions?|templates?|personas?|system|config|settings|skills?)";
/** The word ends the name of a folder or of the file, as in `system-prompt.v2.txt`. "prompt" may also begin it. */
const OWN_NAME = new RegExp(`(^|[^a-z])${OWN_WORD}([._-]?v?\\d+)?[./]|(^|/)prompt[._-]|(^|/)agents\\.md$`, "i");
const DATA_FOLDER =
  /(^|\/)\.?(uploads?|downloads?|inbox|incoming|attachments|submissions|users|customers|tenants|repos?|checkouts?|clones?|workspaces?|te?mp)\//i;
const OF_THE_MACHINE = /^\/(proc|sys|dev|etc|usr|lib)\/|[\\/]\.[^\\/]+[\\/]/;
const PROSE = /\.(md|mdx|txt|prompt)$/i;

/** A missing file may be an optional one of the project's, but only if code spells its name. */
function mayBeOwn(path: string): boolean {
  const isNamedIn = ({ file }: { file: string }): boolean => isInstalled(file) || mentionsWord(file, basename(path));
  const frames = (): { file: string }[] => callers().filter(({ file }) => !file.startsWith("node:"));
  return (
    existsSync(path) || frames().some((frame, depth) => (depth === 0 || !isInstalled(frame.file)) && isNamedIn(frame))
  );
}

function isReadByTooling(): boolean {
  const reader = callers().find(({ file }) => !file.startsWith("node:"));
  return !reader || packageOf(reader.file)?.includes("langchain") === false;
}

/** `path` is absolute. Prose that is read while the graph is imported is taken for a prompt. */
export function isTrustedFile(path: string, isLoading: boolean): boolean {
  const name = basename(path);
  if (isInstalled(path) || NOT_TEXT.test(name)) return true;
  const inProject = projectPath(path);
  if (inProject.startsWith("../")) {
    if (path.startsWith(tmpdir() + sep) && !isLoading && !existsSync(path)) return false;
    if (!path.startsWith(tmpdir() + sep) && OF_THE_MACHINE.test(path)) return true;
  }
  // Libraries read scripts to compile them or to map a stack. Code that reads one in a run does so to show it to a model.
  if (SCRIPT.test(name) && (isLoading || isReadByTooling())) return true;
  const soundsOwn =
    CODE.test(name) || MANIFEST.test(name) || OWN_NAME.test(inProject) || (isLoading && PROSE.test(name));
  return soundsOwn && !DATA_FOLDER.test(inProject) && mayBeOwn(path);
}
