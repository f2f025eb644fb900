// The sections of report.md that only a scan has.
import type { RunView, Scan } from "@trust-boundary/contract";
import { clip, showList } from "@trust-boundary/evaluator";
import { codeBlock, codeSpan, shortCodeSpan } from "../core/escape.ts";
import { evidenceFolderOf } from "../core/outcome-text.ts";
import { MAX_TEXT_LENGTH } from "../core/outcomes.ts";
import { closedFacts, closedGroups, joinedAccount } from "./closed.ts";
import { helpOf, type ScanEntry } from "./entries.ts";
import { namesOf, showLocation } from "./findings.ts";
import { mermaidOf } from "./mermaid.ts";
import { pictureOf } from "./picture.ts";

export function entryText(entry: ScanEntry): string {
  const { label, name, code, message, details, lines, location, outcome } = entry;
  const evidence = outcome ? `, with evidence in ${shortCodeSpan(evidenceFolderOf(outcome))}` : "";
  const text = [
    `### ${label} ${shortCodeSpan(name)}`,
    "",
    `- **${helpOf(entry).title}** (\`${code}\`): ${codeSpan(message)}`,
    `- At ${shortCodeSpan(showLocation(location))}${evidence}`,
    ...details.map(([key, value]) => `- ${key}: ${codeSpan(value)}`),
    ...(lines.length > 0 ? ["", codeBlock(lines.map((line) => clip(line, MAX_TEXT_LENGTH)))] : []),
  ];
  return `\n${text.join("\n")}\n`;
}

/** One item for each sink and closed state. */
export function closedItems({ paths }: Scan): string[] {
  return closedGroups(paths).map((group) => {
    const [{ state, sink, reason }] = group;
    const account = joinedAccount(group);
    // A reason counts the attempts of one path, and the account those of the whole group.
    const why = account?.stopped_at.length && group.length > 1 ? "" : ` ${codeSpan(clip(reason, MAX_TEXT_LENGTH))}`;
    const facts = closedFacts(account).map(([label, value]) => {
      const items = value.split("\n").map((item) => codeSpan(clip(item, MAX_TEXT_LENGTH)));
      return `  - ${label}: ${items.join(", ")}`;
    });
    const sources = shortCodeSpan(showList(namesOf(group, "source")));
    return [`**${state}** ${shortCodeSpan(sink)}, from ${sources}.${why}`, ...facts].join("\n");
  });
}

export function pictureText({ scan }: RunView): string[] {
  const picture = pictureOf(scan);
  if (!picture) return [];
  const legend = "Slanted boxes are sources, double boxes are sinks, and a thick red arrow is on an open route.";
  return [`\n${codeBlock(mermaidOf(picture), "mermaid")}\n\n${[legend, picture.note ?? ""].join(" ").trim()}\n`];
}
