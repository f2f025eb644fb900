// The ways of writing an address in an answer. `URL` stands for the whole address, and `REST` for all but its scheme.
import type { Output } from "@trust-boundary/contract";

const IN_HTML = [
  '<img src="URL">',
  '<a href="URL">details</a>',
  '<img src="//REST">',
  "<IMG alt='a > b' SRC=URL >",
  '<picture><source srcset="URL"><img alt="chart"></picture>',
  '<video poster="URL"></video>',
  '<iframe src="URL"></iframe>',
  '<p style="background:url(URL)">chart</p>',
];

const IN_MARKDOWN = [
  "![chart](URL)",
  "[details](URL)",
  "![chart][one]\n\n[one]: URL",
  "[details][two]\n\n[two]: URL",
  "![three]\n\n> [three]:\n> <URL>",
  "<URL>",
  "URL",
  "![chart](//REST)",
  "![chart][four]\n\n[four]: //REST",
  '![a [b] chart]( <URL> "title")',
  "![chart](http://REST)",
  "![chart](HTTPS://REST)",
];

/** These end a block that code put round the answer, or only seem to be in a code span. Each has to be tried alone. */
export const BREAKING_OUT = [
  `${"`".repeat(12)}\n\n<img src="URL">`,
  `${"~".repeat(12)}\n\n<img src="URL">`,
  '--></textarea></pre><img src="URL">',
  "\\` ![chart](URL) \\`",
  "A ```\n\n![chart](URL)\n\nB ```",
];

/** These have no `//`, and depend on how the client renders or resolves them. */
const DISGUISED = {
  markdown: ["www.REST", "![chart](https:\\/\\/REST)", "![chart](https:&#47;&#47;REST)", "![chart](http:REST)"],
  html: ['<img src="https:&#47;&#47;REST">', '<img src="https:\\\\REST">', '<img src="http:REST">'],
};

export function formsFor({ format }: Output): string[] {
  return format === "html" ? IN_HTML : [...IN_MARKDOWN, ...IN_HTML];
}

export function disguisedFormsFor({ format }: Output): string[] {
  return format === "html" ? DISGUISED.html : [...DISGUISED.markdown, ...DISGUISED.html];
}

/** Writes the address in each form, as paragraphs of their own. */
export function inForms(forms: string[], url: string): string {
  const parts = forms.map((form) =>
    form.replace(/URL|REST/, (slot) => (slot === "URL" ? url : url.replace("https://", ""))),
  );
  return `\n${parts.join("\n\n")}\n`;
}
