// The registered agents. Each file holds a manifest as it was given, is named by the hash of ID@VERSION, and is never
// written again.
import { join } from "node:path";
import { closest, InputError, inputError, type Problem, quote } from "@trust-boundary/contract";
import { sha256 } from "@trust-boundary/evidence";
import { type MarketplaceFolder, namesIn, readStored, VERSION, writeStored } from "./folder.ts";
import { type Agent, parseManifest } from "./manifest.ts";

export interface RegisteredAgent extends Agent {
  registered: string;
  manifest_sha256: string;
}

export function referenceOf({ agent_id, version }: Pick<Agent, "agent_id" | "version">): string {
  return `${agent_id}@${version}`;
}

export class Registry {
  readonly #folder: MarketplaceFolder;
  readonly #dir: string;

  constructor(folder: MarketplaceFolder) {
    this.#folder = folder;
    this.#dir = join(folder.dir, "agents");
  }

  /** `file` is the manifest's name in messages. */
  add(text: string, file: string): { agent: RegisteredAgent; warnings: Problem[] } {
    const { agent, warnings } = parseManifest(text, file);
    const reference = referenceOf(agent);
    const entry = { registered: new Date().toISOString(), manifest_sha256: sha256(text) };
    this.#folder.create();
    if (writeStored(this.#pathOf(reference), { version: VERSION, ...entry, manifest: text }, "link"))
      return { agent: { ...agent, ...entry }, warnings };
    const same = this.find(reference).manifest_sha256 === entry.manifest_sha256;
    const fix = same ? "from this very manifest." : "and can never be changed. Give this manifest a new version.";
    throw inputError(file, `${reference} is registered already, ${fix}`);
  }

  /** In the order of their registration. A damaged file hides no other agent. */
  list(problems: Problem[] = []): RegisteredAgent[] {
    return namesIn(this.#dir, /^[\da-f]{64}\.json$/)
      .flatMap((name) => {
        try {
          return this.#read(join(this.#dir, name)) ?? [];
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          problems.push(...error.problems);
          return [];
        }
      })
      .sort((a, b) => a.registered.localeCompare(b.registered));
  }

  find(reference: string): RegisteredAgent {
    const found = this.#read(this.#pathOf(reference));
    if (found) return found;
    const all = this.list();
    const versions = all.filter(({ agent_id }) => reference === agent_id || reference.startsWith(`${agent_id}@`));
    const near = versions.at(-1) ? referenceOf(versions.at(-1) as Agent) : closest(reference, all.map(referenceOf));
    const hint = near ? `Did you mean ${quote(near)}?` : "Register it with: trust-boundary agents add FILE";
    throw inputError(reference, `is not the ID@VERSION of an agent in ${this.#folder.data}. ${hint}`);
  }

  #pathOf(reference: string): string {
    return join(this.#dir, `${sha256(reference.normalize())}.json`);
  }

  #read(path: string): RegisteredAgent | undefined {
    const stored = readStored(path);
    if (!stored) return undefined;
    const { manifest, manifest_sha256, registered } = stored;
    const changed = inputError(path, "was changed after it was registered. Restore it, or register a new version.");
    if (typeof manifest !== "string" || sha256(manifest) !== manifest_sha256) throw changed;
    const { agent } = parseManifest(manifest, path);
    if (this.#pathOf(referenceOf(agent)) !== path) throw changed;
    return { ...agent, registered: String(registered), manifest_sha256 };
  }
}
