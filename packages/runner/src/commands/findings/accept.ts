// Matches the config's accepted risks with a scan's open paths.
import { type AcceptEntry, type AcceptedRisk, closest, type Problem, type ScanPath } from "@trust-boundary/contract";
import { coversPath } from "@trust-boundary/evidence";
import { CONFIG_FILE, type LoadedConfig } from "@trust-boundary/project";

export class AcceptedRisks {
  readonly #risks: AcceptedRisk[];
  readonly #today: string;

  /** `today` is YYYY-MM-DD. */
  constructor(risks: AcceptedRisk[], today: string) {
    this.#risks = risks;
    this.#today = today;
  }

  /** Marks an open path that an entry covers. An unknown path is never accepted, since nobody knows what it allows. */
  mark(path: ScanPath): ScanPath {
    const [latest] = this.#risks
      .filter((risk) => coversPath(risk, path))
      .sort((a, b) => b.until.localeCompare(a.until));
    if (!latest) return path;
    const { reason, owner, until } = latest;
    return { ...path, [until < this.#today ? "expired" : "accepted"]: { reason, owner, until } };
  }

  entries(paths: ScanPath[]): AcceptEntry[] {
    return this.#risks.map((risk) => {
      const isUsed = paths.some((path) => coversPath(risk, path));
      return { ...risk, status: risk.until < this.#today ? "expired" : isUsed ? "in force" : "unused" };
    });
  }
}

function whyUnused({ sink, source }: AcceptEntry, paths: ScanPath[]): string {
  for (const [key, name] of [["sink", sink] as const, ["source", source] as const]) {
    const names = [...new Set(paths.map((path) => path[key]))];
    if (name === undefined || names.includes(name)) continue;
    const near = closest(name, names);
    return `the scan has no ${key} "${name}". ${near === undefined ? "Remove the entry." : `Did you mean "${near}"?`}`;
  }
  const isUnknown = paths.some(
    (path) => path.state === "unknown" && path.sink === sink && (source ?? path.source) === path.source,
  );
  return isUnknown
    ? `the path to "${sink}" is unknown, and only an open one can be accepted. Settle it first.`
    : `no such path to "${sink}" is open. Remove the entry, or it will hide one that opens later.`;
}

/** A warning for each entry that does nothing, with its line in the config. */
export function acceptWarnings(loaded: LoadedConfig, entries: AcceptEntry[], paths: ScanPath[]): Problem[] {
  const { file = CONFIG_FILE, lineOf } = loaded;
  return entries.flatMap((entry, index) => {
    const { status, sink, owner, until } = entry;
    if (status === "in force") return [];
    const why =
      status === "expired"
        ? `${owner} accepted the risk to "${sink}" until ${until}, which has passed. Close the path, or set a new date.`
        : whyUnused(entry, paths);
    return { file, line: lineOf(["accept", index]), message: `accept: ${why}` };
  });
}
