import { posix } from "node:path";
import { InputError, type Issue, inputError, type Problem } from "@trust-boundary/contract";
import { issuesToProblems } from "@trust-boundary/project";
import { parsePin } from "@trust-boundary/project/pinned";
import { Catalog } from "./catalog.ts";
import { agentIssues, datasetIssues, fixtureIssues, promotedIssues } from "./check-references.ts";
import { toolIssues } from "./check-tool.ts";
import { type Document, nameIssues, readDocument, schemaIssues } from "./documents.ts";
import type { SpecKind } from "./layout.ts";
import { readCommit } from "./read-commit.ts";
import { readFolder } from "./read-folder.ts";
import type { Source } from "./source.ts";

export interface RepositoryFlags {
  cwd: string;
  configRoot?: string;
  configRepo?: string;
  configRevision?: string;
}

/** A repository in which every spec has passed every check. */
export interface Repository extends Pick<Source, "origin" | "dir"> {
  catalog: Catalog;
  /** What messages call the file at this path. */
  show(path: string): string;
}

const CHECKS: Record<SpecKind, (document: Document, catalog: Catalog) => Issue[]> = {
  agent: agentIssues,
  promoted: promotedIssues,
  dataset: datasetIssues,
  tool: toolIssues,
  policy: () => [],
  fixture: fixtureIssues,
};

async function readSource({ cwd, configRoot, configRepo, configRevision }: RepositoryFlags): Promise<Source> {
  const isPinned = configRepo !== undefined || configRevision !== undefined;
  if (isPinned === (configRoot !== undefined)) {
    const message = "name the specs in one way: --config-root DIR, or --config-repo URL with --config-revision SHA.";
    throw inputError("--config-root", message);
  }
  return configRoot === undefined ? readCommit(parsePin(configRepo, configRevision, cwd)) : readFolder(configRoot, cwd);
}

function byPlace(a: Problem, b: Problem): number {
  return a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : a.file < b.file ? -1 : 1;
}

/** Reads and checks every spec, whichever will run. All problems are reported at once. */
export async function loadRepository(flags: RepositoryFlags): Promise<Repository> {
  const { files, problems: unread, origin, label, dir } = await readSource(flags);
  if (files.length + unread.length === 0)
    throw inputError(label, "holds no specs. Name the folder that has agents/, datasets/, tools/ and policies/.");
  const parsing = [...unread];
  const documents = files
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .flatMap((file) => readDocument(file, parsing) ?? []);
  const problemsOf = (check: (document: Document) => Issue[]): Problem[] =>
    documents.flatMap((document) => issuesToProblems(check(document), document, document.path));
  const faulty = [...parsing, ...problemsOf(schemaIssues)];
  const catalog = new Catalog(documents, [...new Set(faulty.map(({ file }) => file))]);
  const problems = [
    ...faulty,
    ...problemsOf((document) => nameIssues(document, catalog.named(document.kind, document.id, document.number))),
    ...problemsOf((document) => CHECKS[document.kind](document, catalog)),
  ];
  const show = (path: string): string => posix.join(label, path);
  if (problems.length > 0)
    throw new InputError(problems.sort(byPlace).map((problem) => ({ ...problem, file: show(problem.file) })));
  return { catalog, origin, dir, show };
}
