import { createHash } from "node:crypto";
import { batchesOf } from "@trust-boundary/contract/spool";
import type { CaseRow, Overview } from "./data.ts";
import { embedJson, embedText } from "./embed.ts";
import { NOTICES, SCRIPT, STYLE } from "./generated/page.ts";

function cspHashOf(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

/** `img-src` is for the empty icon, without which a browser asks a server for /favicon.ico. */
function securityPolicy(): string {
  return [
    "default-src 'none'",
    `script-src ${cspHashOf(SCRIPT)}`,
    `style-src ${cspHashOf(STYLE)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

export function* documentOf(
  overview: Omit<Overview, "rows">,
  rows: Iterable<CaseRow>,
  blocks: Iterable<string | Buffer>,
): Iterable<string | Buffer> {
  const { agent, total, pass, fail, inconclusive, error } = overview.summary;
  const totals = `${pass} pass, ${fail} fail, ${inconclusive} inconclusive, ${error} error, out of ${total}`;
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${embedText(agent)}: trust boundary report</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body>
<div id="app"><p class="fallback">${totals}. The rest of this page needs its script; report.md does not.</p></div>
<script type="application/json" id="overview">${embedJson(overview).slice(0, -1)},"rows":[`;
  let comma = "";
  for (const batch of batchesOf(rows, 200)) {
    yield comma + embedJson(batch).slice(1, -1);
    comma = ",";
  }
  yield "]}</script>\n";
  let index = 0;
  for (const block of blocks) yield* [`<script type="application/json" id="block-${index++}">`, block, "</script>\n"];
  yield `<!--\nThe script below includes:\n\n${NOTICES}-->\n<script>${SCRIPT}</script>\n</body>\n</html>\n`;
}
