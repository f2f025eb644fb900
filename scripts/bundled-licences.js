// A bundle is a copy, so it must carry the licence of each package that it holds.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  // A package that ships no text of its licence still names it.
  if (!file && license) return `${name} ${version}\n\nLicence: ${license}\n`;
  if (!file) throw new Error(`${name} is bundled, but has no licence file to go with it.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

export function noticesOf(bundle) {
  const modules = Object.values(bundle).flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id) ?? []));
  return [...folders]
    .map(notice)
    .sort()
    .join(`\n${"-".repeat(80)}\n\n`);
}

/** A plug-in that writes the notices beside the bundle. Two bundles in one folder need two names. */
export function bundledLicences(fileName = "THIRD-PARTY-NOTICES.txt") {
  return {
    name: "bundled-licences",
    generateBundle(_options, bundle) {
      this.emitFile({ type: "asset", fileName, source: noticesOf(bundle) });
    },
  };
}
