// Finds out which code is running, from the call stack.
import { dirname, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

export interface Frame {
  file: string;
  line: number;
}

const MAX_FRAMES = 60;
const MAX_PROJECT_LINES = 4;
const PROBE_FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;
const ROOT = process.cwd();

/** The frames that have a file and are not the probe's, innermost first. */
export function callers(): Frame[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: unknown) => sites, stackTraceLimit: MAX_FRAMES });
  Error.captureStackTrace(holder);
  const sites = holder.stack ?? [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites.flatMap((site) => {
    const name = site.getFileName();
    const file = name?.startsWith("file:") ? fileURLToPath(name) : name;
    return file && !file.startsWith(PROBE_FOLDER) ? { file, line: site.getLineNumber() ?? 1 } : [];
  });
}

export function isInstalled(file: string): boolean {
  return /[\\/]node_modules[\\/]/.test(file);
}

/** The installed package that a file belongs to. */
export function packageOf(file: string): string | undefined {
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file.replaceAll("\\", "/"))?.[1];
}

/** Whether the innermost caller, outside Node itself, is the project's own code. */
export function isCalledByProject(): boolean {
  const frame = callers().find(({ file }) => !file.startsWith("node:"));
  return frame !== undefined && !isInstalled(frame.file);
}

/** The path relative to the project, with forward slashes. */
export function projectPath(file: string): string {
  return relative(ROOT, file).replaceAll(sep, "/");
}

function projectFrames(): Frame[] {
  return callers().filter(({ file }) => !file.startsWith("node:") && !isInstalled(file));
}

export function projectFrame(): Frame | undefined {
  return projectFrames()[0];
}

/** The innermost few lines of the project's own code, each as `file:line`. */
export function projectLines(): string[] {
  return projectFrames()
    .slice(0, MAX_PROJECT_LINES)
    .map(({ file, line }) => `${projectPath(file)}:${line}`);
}

/** The innermost line of the project's own code, as `file:line`. */
export function projectLine(): string | undefined {
  const frame = projectFrame();
  return frame && `${projectPath(frame.file)}:${frame.line}`;
}
