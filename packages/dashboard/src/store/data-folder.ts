// The one folder in which the dashboard keeps what it makes.
//
// It is `dashboard/` inside the folder that `--data` names, so that what else is there is never touched. A marker file
// shows that the dashboard made it, and a lock keeps a second server out. No path inside it may pass through a link.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { inputError, isSystemFile, replaceFile } from "@trust-boundary/contract";
import { acquireLock, jsonText, type Lock } from "@trust-boundary/evidence";
import * as z from "zod";

const MARKER = "dashboard.json";
const FORMAT = { format: "trust-boundary-dashboard", version: 1 } as const;
const marker = z.object({ format: z.literal(FORMAT.format), version: z.literal(FORMAT.version) });

/** A part is one name: it cannot be `..`, or hold a separator. */
const PART = /^\w[\w.-]*$/;

function isLink(path: string): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

function parseJson(path: string): unknown {
  try {
    return JSON.parse(fs.readFileSync(path, "utf8"));
  } catch {
    throw inputError(path, "cannot be read as JSON. Mend it, or delete it.");
  }
}

export class DataFolder {
  readonly dir: string;
  /** It counts the writes and removals, so that the page knows when to fetch again. */
  revision = Date.now();

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Makes the folder, or checks that the one which is there is the dashboard's, and locks it. */
  claim(): Lock {
    try {
      fs.mkdirSync(this.dir, { recursive: true });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw inputError(this.dir, `cannot be made (${code}). Name another folder with --data.`);
    }
    if (isLink(this.dir)) throw inputError(this.dir, "is a link. Name another folder with --data.");
    if (fs.readdirSync(this.dir).every(isSystemFile)) {
      this.write([MARKER], FORMAT);
      replaceFile(join(this.dir, ".gitignore"), "*\n");
    }
    if (!this.read([MARKER], marker))
      throw inputError(
        this.dir,
        "was not made by the dashboard, so it is left alone. Name another folder with --data.",
      );
    const lock = acquireLock(this.dir);
    if (typeof lock === "string")
      throw inputError(
        this.dir,
        `is in use by another dashboard (${lock}). Stop it, or name another folder with --data.`,
      );
    return lock;
  }

  pathOf(parts: string[]): string {
    return parts.reduce((folder, part) => {
      if (!PART.test(part)) throw inputError(folder, "holds no such file.");
      const path = join(folder, part);
      if (isLink(path)) throw inputError(path, "is a link, which the dashboard does not follow. Remove it.");
      return path;
    }, this.dir);
  }

  /** Returns undefined if there is no such file. */
  read<Value>(parts: string[], schema: z.ZodType<Value>): Value | undefined {
    const path = this.pathOf(parts);
    if (!fs.existsSync(path)) return undefined;
    const value = parseJson(path);
    const checked = schema.safeParse(value);
    if (checked.success) return checked.data;
    const isNewer = Number(Object(value).version) > FORMAT.version;
    throw inputError(
      path,
      isNewer ? "is from a later release. Upgrade trust-boundary-eval." : "is damaged. Delete it.",
    );
  }

  write(parts: string[], value: object): void {
    const path = this.pathOf(parts);
    fs.mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, jsonText(value));
    this.revision++;
  }

  /** If the last part is a link, the link is removed and what it leads to stays. */
  remove(folder: string[], name: string): void {
    fs.rmSync(join(this.pathOf(folder), name), { recursive: true, force: true });
    this.revision++;
  }
}
