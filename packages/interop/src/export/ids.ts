// Ids come from the evidence, so a second export of a run names the same spans and scores as the first.
import { digest, type Manifest } from "@trust-boundary/contract";

/** The reports are left out, since they can be written again. */
const EVIDENCE_FILES = /^(summary\.json|policy\.json|fixtures\.jsonl|verdicts\.jsonl|cases\/.+\/tool-trace\.json)$/;

export function hashId(digits: 16 | 32, ...parts: unknown[]): string {
  return digest(...parts).slice(0, digits);
}

export function runIdOf({ files }: Manifest): string {
  const names = Object.keys(files).filter((name) => EVIDENCE_FILES.test(name));
  const hashes = names.sort().map((name) => files[name]);
  return hashId(32, hashes);
}
