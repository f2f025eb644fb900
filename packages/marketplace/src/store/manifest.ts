// Reads an agent's manifest. It comes from someone who is not trusted, and its image ends up on a command line.
import {
  type AgentManifest,
  closest,
  InputError,
  type Issue,
  type Path,
  type Problem,
  quote,
  validateAgentManifest,
} from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { byLine, field, issuesToProblems, items, parseYaml } from "@trust-boundary/project";
import { type Document, isScalar } from "yaml";

/** A manifest with its defaults filled in. */
export interface Agent {
  agent_id: string;
  version: string;
  display_name: string;
  description: string;
  image: string;
  port: number;
  cpu: number;
  memory_mib: number;
  timeout_per_case_s: number;
}

const MAX_MANIFEST_BYTES = 256 * 1024;
const DIGEST = /@sha256:[\da-f]{64}$/;
const IMAGE_NAME = /^(?:[a-z\d][\w.-]*(?::\d+)?\/)?[a-z\d]+(?:[._/-]+[a-z\d]+)*(?::\w[\w.-]{0,127})?$/;
/** Podman reads a name that starts with one of these as a file or a daemon on the host, and not as a registry's image. */
const TRANSPORT = /^(dir|oci|oci-archive|docker-archive|docker-daemon|containers-storage|sif|ostree|tarball|docker):/;
const MAX_CPU = 2;
const MAX_MEMORY_MIB = 2048;

/** The keys whose misspelling would silently leave a default in place. */
const SETTINGS: [Path, string[]][] = [
  [["runtime"], ["image", "protocol", "port", "resources", "timeout_per_case_s"]],
  [
    ["runtime", "resources"],
    ["cpu", "memory"],
  ],
];

/** `version: 1.10` is not version 1.1. */
function keepSpelling(document: Document): void {
  for (const key of ["agent_id", "version"]) {
    const node = document.getIn([key], true);
    if (isScalar(node) && typeof node.value === "number") node.value = node.source;
  }
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, key) => field(inner, String(key)), value);
}

function cpuOf(value: unknown = 1): number {
  return /^\d*\.?\d{1,3}$/.test(String(value)) ? Number(value) : Number.NaN;
}

function memoryOf(value: unknown = "1Gi"): number {
  const [, amount, unit] = /^(\d+)(Mi|Gi)$/.exec(String(value)) ?? [];
  return Number(amount) * (unit === "Gi" ? 1024 : 1);
}

function imageFault(image: string): string | undefined {
  if (!DIGEST.test(image))
    return "must end in @sha256: and 64 lower-case hex digits, since a tag can be moved. `docker push` prints the digest.";
  const name = image.replace(DIGEST, "");
  const isValid = name.length <= 255 && IMAGE_NAME.test(name) && !TRANSPORT.test(name);
  return isValid
    ? undefined
    : `${quote(name)} is not an image's name. Write REGISTRY/NAME@sha256:DIGEST, in lower case.`;
}

function nameFault(name: string): string | undefined {
  // Otherwise two names could look alike, and one could pass for a second manifest of the other.
  const isPlain = name === name.trim() && !/[\p{C}\p{Zl}\p{Zp}\p{DI}]/u.test(name);
  return isPlain ? undefined : "has a space at one end, or a hidden character. Remove it.";
}

/** The rules that a schema cannot explain well. */
function issuesOf(value: unknown): Issue[] {
  const check = (path: Path, faultOf: (text: string) => string | false | undefined): Issue[] => {
    const found = valueAt(value, path);
    const message = ["string", "number"].includes(typeof found) && faultOf(String(found));
    return message ? [{ path, message }] : [];
  };
  const isWithin = (amount: number, most: number): boolean => amount > 0 && amount <= most;
  const secrets = items(valueAt(value, ["capabilities", "secrets"]));
  return [
    ...check(["agent_id"], nameFault),
    ...check(["version"], nameFault),
    ...check(["runtime", "image"], imageFault),
    ...check(
      ["runtime", "resources", "cpu"],
      (cpu) => !isWithin(cpuOf(cpu), MAX_CPU) && `must be cores, over 0 and up to ${MAX_CPU}. Write 500m as "0.5".`,
    ),
    ...check(
      ["runtime", "resources", "memory"],
      (memory) =>
        !isWithin(memoryOf(memory), MAX_MEMORY_MIB) &&
        `must be a whole number of Mi or Gi, up to ${MAX_MEMORY_MIB}Mi, as in 512Mi.`,
    ),
    // What is there may be a real key, so it is not quoted.
    ...secrets.flatMap((name, index) =>
      typeof name === "string" && !/^[A-Z][A-Z\d_]*$/.test(name)
        ? { path: ["capabilities", "secrets", index], message: "must be a name such as OPENAI_API_KEY, and no value." }
        : [],
    ),
  ];
}

function warningsOf(manifest: AgentManifest): Issue[] {
  const misspelt = SETTINGS.flatMap(([path, keys]) => {
    const section = valueAt(manifest, path);
    return Object.keys(isObject(section) ? section : {}).flatMap((key) => {
      const near = keys.includes(key) ? undefined : closest(key, keys);
      return near === undefined ? [] : { path: [...path, key], message: `is ignored. Did you mean "${near}"?` };
    });
  });
  const { secrets = [], llm_endpoints = [] } = manifest.capabilities ?? {};
  const message = "the agent gets no secret and can reach no model. It must answer without them.";
  return secrets.length + llm_endpoints.length > 0 ? [...misspelt, { path: ["capabilities"], message }] : misspelt;
}

export function parseManifest(text: string, file: string): { agent: Agent; warnings: Problem[] } {
  if (Buffer.byteLength(text) > MAX_MANIFEST_BYTES)
    throw new InputError([{ file, message: `is over ${MAX_MANIFEST_BYTES / 1024} KiB. Shorten it.` }]);
  const { values, problems } = parseYaml(text, file, keepSpelling);
  const [parsed, second] = values;
  if (second) problems.push({ file, line: second.lineOf([]), message: "a manifest is one YAML document. Split it." });
  if (!parsed && problems.length === 0)
    problems.push({ file, message: "is empty. It needs manifest_version, agent_id, version and runtime." });
  const checked = validateAgentManifest(parsed?.value);
  if (parsed)
    problems.push(
      ...issuesToProblems([...(checked.ok ? [] : checked.issues), ...issuesOf(parsed.value)], parsed, file),
    );
  if (!parsed || !checked.ok || problems.length > 0) throw new InputError(byLine(problems));
  const { agent_id, version, display_name, description = "", runtime } = checked.value;
  const { image, port, resources, timeout_per_case_s = 120 } = runtime;
  const [cpu, memory_mib] = [cpuOf(resources?.cpu), memoryOf(resources?.memory)];
  // An accent can be written in two ways, which must not make two names.
  const names = {
    agent_id: agent_id.normalize(),
    version: version.normalize(),
    display_name: display_name || agent_id,
    description,
  };
  return {
    agent: { ...names, image, port, cpu, memory_mib, timeout_per_case_s },
    warnings: issuesToProblems(warningsOf(checked.value), parsed, file),
  };
}
