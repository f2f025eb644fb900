// Finds the line of the agent's source that a finding should point at.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { ToolInfo } from "@trust-boundary/contract";
import { isFile, type Project } from "@trust-boundary/project";
import { scriptsFrom } from "../../local/sources.ts";

export interface Place {
  /** An absolute path. */
  file: string;
  line: number;
}

/** The ways in which source names a thing, from the surest to the least sure. */
function namings(name: string): ((line: string) => boolean)[] {
  const quoted = ['"', "'", "`"].map((quote) => quote + name + quote);
  return [
    (line) => quoted.some((each) => line.replace(/["'\s]*([:=])\s*/g, "$1").includes(`name:${each}`)),
    (line) => line.trimStart().startsWith(`${name}:`) || line.includes(` ${name}: tool(`),
    (line) => quoted.some((each) => line.includes(each)),
    (line) => line.includes(`env.${name}`),
  ];
}

export class SourcePlaces {
  readonly #root: string;
  readonly #tools: ToolInfo[];
  readonly #scripts: Map<string, string[]>;

  /** `scripts` holds the lines of each of the project's own files that the graph may load. */
  constructor(root: string, tools: ToolInfo[], scripts: Map<string, string[]>) {
    this.#root = root;
    this.#tools = tools;
    this.#scripts = scripts;
  }

  static async read({ located: { location, root } }: Project, tools: ToolInfo[]): Promise<SourcePlaces> {
    const files = location ? await scriptsFrom(location.file, root) : [];
    // A script that cannot be read is one that the agent did not load.
    const reads = await Promise.allSettled(files.map(async (file) => [file, await readFile(file, "utf8")] as const));
    const texts = reads.flatMap((read) => (read.status === "fulfilled" ? [read.value] : []));
    return new SourcePlaces(root, tools, new Map(texts.map(([file, text]) => [file, text.split(/\r\n?|\n/)])));
  }

  /** The place that the probe gave as `file:line`, if there is such a file. */
  at(given: string | undefined): Place | undefined {
    const [, name, line] = /^(.+):([1-9]\d*)$/.exec(given ?? "") ?? [];
    const file = name && resolve(this.#root, name);
    return file && isFile(file) ? { file, line: Number(line) } : undefined;
  }

  /** The source's own text of the line at `file:line`. */
  textAt(given: string): string | undefined {
    const place = this.at(given);
    return place && this.#scripts.get(place.file)?.[place.line - 1]?.trim();
  }

  #linesWhere(test: (line: string) => boolean): Place[] {
    return [...this.#scripts].flatMap(([file, lines]) =>
      lines.flatMap((line, index) =>
        test(line) && !/^\s*(\/\/|\/?\*|import\b)/.test(line) ? { file, line: index + 1 } : [],
      ),
    );
  }

  /** The first line that names it. */
  naming(name: string): Place | undefined {
    return namings(name).flatMap((test) => this.#linesWhere(test))[0];
  }

  /** The line that adds a node, or the middleware that makes it, if only one line could be that. */
  ofNode(path: string): Place | undefined {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const [, middleware] = /^(.+)\.(?:before|after)_(?:agent|model)$/.exec(name) ?? [];
    const tests = [
      (line: string) => ['"', "'", "`"].some((quote) => line.includes(`addNode(${quote}${name}${quote}`)),
      (line: string) => middleware !== undefined && line.toLowerCase().includes(`${middleware.toLowerCase()}(`),
      (line: string) => (middleware !== undefined || name === "tools") && /\bmiddleware:/.test(line),
    ];
    const found = tests.map((test) => this.#linesWhere(test)).find(({ length }) => length > 0);
    return found?.length === 1 ? found[0] : undefined;
  }

  /** A helper that makes many tools is on the stack of each, so the line to show is one that made no other. */
  ofTool({ name, madeAt = [] }: ToolInfo): Place | undefined {
    const others = this.#tools.filter((other) => other.name !== name).flatMap((other) => other.madeAt ?? []);
    return this.at(madeAt.find((line) => !others.includes(line))) ?? this.naming(name) ?? this.at(madeAt[0]);
  }
}
