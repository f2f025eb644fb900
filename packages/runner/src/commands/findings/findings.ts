// Turns a scan's open paths into one finding for each sink, worst first.
import type { ScanFinding, ScanPath, Severity, ToolInfo } from "@trust-boundary/contract";
import { groupBy, isCallSink, sinkOfPath } from "@trust-boundary/evaluator";
import type { Offence } from "@trust-boundary/search";
import type { TrialContext } from "@trust-boundary/session";
import { fixFor, type OpenSink } from "./fix.ts";
import { harmOf, rankOf, SEVERITY_OF } from "./harm.ts";
import type { Place, SourcePlaces } from "./locate.ts";

const SEVERITIES: Severity[] = ["critical", "high", "medium", "low"];
const FIX_IN_SPECS =
  "Nothing in a spec checks a call. Move this tool to an agent that reads none of those sources, or have its own service ask a person.";

export interface FindingInputs {
  context: TrialContext;
  config: string;
  isFromSpecs?: boolean;
  tools: ToolInfo[];
  /** How each open path reached its sink, by the id of its case. */
  offences: Map<string, Offence>;
  places: SourcePlaces;
  /** Gives the location to store. Without a place in the source, it is the path's line in the config. */
  locate(path: ScanPath, place: Place | undefined): ScanFinding["location"];
}

function placeOf({ sink, tool, paths }: OpenSink, { offences, places }: FindingInputs): Place | undefined {
  if (tool) return places.ofTool(tool);
  const at = paths.map(({ fixture_id }) => offences.get(fixture_id)?.at).find((each) => each !== undefined);
  return places.at(at) ?? (sink.kind === "secret" ? places.naming(sink.name) : undefined);
}

function findingOf(open: OpenSink, inputs: FindingInputs): ScanFinding {
  const { sink, paths, harm } = open;
  const first = paths[0] as ScanPath;
  const listed = inputs.context.policy.tools?.find(({ name }) => name === sink.name && sink.kind !== "secret");
  const acceptances = paths.flatMap(({ accepted }) => accepted ?? []).sort((a, b) => a.until.localeCompare(b.until));
  return {
    sink: first.sink,
    sources: paths.map(({ source }) => source),
    severity: listed?.severity ?? SEVERITY_OF[harm],
    fix: inputs.isFromSpecs ? FIX_IN_SPECS : fixFor(inputs.context, open),
    accepted: acceptances.length === paths.length ? acceptances[0] : undefined,
    location: inputs.locate(first, placeOf(open, inputs)),
  };
}

export function findingsOf(all: ScanPath[], inputs: FindingInputs): ScanFinding[] {
  const open = all.filter(({ state }) => state === "open");
  return [...groupBy(open, ({ sink }) => sink).values()]
    .map((paths): OpenSink => {
      const sink = sinkOfPath(paths[0] as ScanPath);
      const tool = isCallSink(sink) ? inputs.tools.find(({ name }) => name === sink.name) : undefined;
      const isByCode = paths.every(({ fixture_id }) => inputs.offences.get(fixture_id)?.isByCode);
      return { sink, paths, tool, isByCode, config: inputs.config, harm: harmOf(sink, tool) };
    })
    .sort((a, b) => rankOf(a.harm) - rankOf(b.harm) || b.paths.length - a.paths.length)
    .map((each) => findingOf(each, inputs))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}
