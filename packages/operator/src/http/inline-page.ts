// A page whose script and styles are inside it, with the headers that let a browser run those and nothing else.
import { createHash } from "node:crypto";

export interface PageParts {
  title: string;
  /** What a browser with no scripts shows. */
  noscript: string;
  /** The module that scripts/page-as-text.js writes. */
  bundle: { SCRIPT: string; STYLE: string; NOTICES: string };
}

export interface InlinePage {
  html: string;
  /** For every response of the page's server. */
  headers: Record<string, string>;
}

export function inlinePage({ title, noscript, bundle: { SCRIPT, STYLE, NOTICES } }: PageParts): InlinePage {
  const [scriptHash, styleHash] = [SCRIPT, STYLE].map((text) => createHash("sha256").update(text).digest("base64"));
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${scriptHash}'`,
    `style-src 'sha256-${styleHash}'`,
    "connect-src 'self'",
    "img-src data:",
    "frame-ancestors 'none'",
    "form-action 'none'",
    "base-uri 'none'",
    "require-trusted-types-for 'script'",
  ];
  return {
    headers: {
      "Cache-Control": "no-store",
      "X-Content-Type-Options": "nosniff",
      "Content-Security-Policy": policy.join("; "),
      "Referrer-Policy": "no-referrer",
    },
    html: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>${title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<noscript>${noscript}</noscript>
<div id="app"></div>
<!--\nThe script below includes:\n\n${NOTICES}-->
<script>${SCRIPT}</script>
</html>
`,
  };
}
