import {
  InputError,
  type Problem,
  type RunControl,
  type RunView,
  type Scan,
  type ScanPath,
  type SearchPhase,
} from "@trust-boundary/contract";
import { startAgent } from "@trust-boundary/drivers";
import { jsonText, RunFolder, RunWriter, repositoryPaths, sha256 } from "@trust-boundary/evidence";
import { CONFIG_FILE, type Project, pluginTextCleaner } from "@trust-boundary/project";
import { fixtureFor, type Offence, ScanContext, type SettledPath, scanPaths } from "@trust-boundary/search";
import { stringify } from "yaml";
import { unauditedWarnings } from "../checks/audit.ts";
import { configProblems, scanProblems } from "../checks/preflight.ts";
import { untilAborted } from "../core/abort.ts";
import { agentOptionsOf, type CommonOptions } from "../core/options.ts";
import { openProject } from "../local/open-project.ts";
import { metadataOf } from "../local/provenance.ts";
import { AcceptedRisks, acceptWarnings } from "./findings/accept.ts";
import { withSourceLines } from "./findings/closed-places.ts";
import { findingsOf } from "./findings/findings.ts";
import { guardAdvice } from "./findings/guard-advice.ts";
import { SourcePlaces } from "./findings/locate.ts";

export type Scanned = RunView & { scan: Scan };

const POLICY_NOT_KEPT =
  "was scanned under another policy, and lacks policy.json, so the two cannot be compared. Keep policy.json and scan.json in a baseline.";

/** The config's line for a path's sink or, failing that, for its source. */
function locationOf(
  { loaded: { config, file, lineOf }, located }: Project,
  { source, sink }: ScanPath,
): { file: string; line: number } {
  if (file === undefined) return { file: located.location?.file ?? located.name, line: 1 };
  const lineFor = (name: string): number | undefined => {
    const tool = config.tools?.findIndex((listed) => listed.name === name || `leak:${listed.name}` === name) ?? -1;
    if (name === "leak:answer") return lineOf(["output"]);
    return tool >= 0 ? lineOf(["tools", tool, "name"]) : name.startsWith("secret:") ? lineOf(["secrets"]) : undefined;
  };
  return { file, line: lineFor(sink) ?? lineFor(source) ?? 1 };
}

/** `SOURCE_DATE_EPOCH` fixes the run's time, and must not keep an accepted risk from expiring. */
function dayOfScan(timestamp: string): string {
  return new Date(Math.max(Date.now(), Date.parse(timestamp))).toISOString().slice(0, 10);
}

export async function scan(options: CommonOptions, { signal, onEvent }: RunControl): Promise<Scanned> {
  const { project, writerOptions } = await untilAborted(signal, () => openProject(options, async () => undefined));
  const { policy } = project;
  const { config } = project.loaded;
  const agentOptions = { ...agentOptionsOf(options, Infinity), signal, scanning: true };
  const [role] = config.roles ?? [];
  const agent = await startAgent(project, [], { ...(role && { role: role.name }), ...config.context }, agentOptions);
  let opened: RunWriter | undefined;
  try {
    const problems = [...configProblems(project.loaded, agent.graph), ...scanProblems(project.loaded)];
    if (problems.length > 0) throw new InputError(problems);
    const metadata = metadataOf(project, agent, { ...options, trials: 1 });
    const folder = (await RunFolder.open(options.out, options.cwd)).clear();
    const writer = new RunWriter(policy, metadata, options, { ...writerOptions, folder }, pluginTextCleaner(policy));
    opened = writer;
    const warn = (problem: Problem): void => {
      writer.warn(problem);
      onEvent({ type: "warning", problem });
    };
    onEvent({ type: "start", agent: project.located.name });
    const { scanPolicyHash, policy: earlier } = writerOptions.baseline ?? {};
    if (scanPolicyHash !== undefined && !earlier && scanPolicyHash !== sha256(jsonText(policy)))
      warn({ file: options.baseline ?? "", message: POLICY_NOT_KEPT });
    let phase: SearchPhase = { phase: "discovery" };
    const scanContext = new ScanContext(agent, (runs) => {
      signal?.throwIfAborted();
      onEvent({ type: "search", runs, ...phase });
    });
    const risks = new AcceptedRisks(config.accept ?? [], dayOfScan(metadata.timestamp));
    const offences = new Map<string, Offence>();
    const onPath = ({ path: settled, fixture, trace, offence }: SettledPath): void => {
      signal?.throwIfAborted();
      const path = risks.mark(settled);
      if (offence) offences.set(path.fixture_id, offence);
      if (path.fixture)
        writer.write({ [path.fixture]: stringify([fixture], { aliasDuplicateObjects: false, lineWidth: 0 }) });
      writer.add(fixture, [trace], locationOf(project, path), path);
      onEvent({ type: "path", path });
    };
    const onPhase = (next: SearchPhase): void => {
      phase = next;
    };
    const { tools, ...found } = await untilAborted(signal, () => scanPaths(scanContext, onPath, onPhase));
    const places = await SourcePlaces.read(project, tools);
    const paths = withSourceLines(found.paths, places, project.located.root).map((path) => risks.mark(path));
    const accept = risks.entries(paths);
    for (const problem of acceptWarnings(project.loaded, accept, paths)) warn(problem);
    const programs = found.scope?.effects?.ran.filter((name) => name.startsWith("program:")) ?? [];
    if (options.audit) unauditedWarnings(project, [...programs, ...(found.scope?.tools ?? [])]).forEach(warn);
    const inRepository = repositoryPaths(options.cwd);
    // An agent that was built from specs has no code for its owner to change, so its findings point at its spec.
    const isFromSpecs = project.origin?.specs !== undefined;
    const findings = findingsOf(paths, {
      isFromSpecs,
      context: scanContext.contextFor(fixtureFor(undefined)),
      tools,
      offences,
      places,
      config: project.loaded.file ?? CONFIG_FILE,
      locate(path, place) {
        const { file, line } = (!isFromSpecs && place) || locationOf(project, path);
        return { file: inRepository(file), line };
      },
    });
    const result: Scan = JSON.parse(
      JSON.stringify({
        version: 1,
        budget: options.budget,
        runs: scanContext.runs,
        findings,
        ...found,
        paths,
        accept: config.accept && accept,
        advice: isFromSpecs ? undefined : guardAdvice(agent.graph, project.loaded.file, paths),
      }),
    );
    return { ...(await writer.seal(result)), scan: result };
  } finally {
    agent.close();
    opened?.close();
  }
}
