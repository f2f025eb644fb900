// Draws a picture as a Mermaid flowchart, which GitHub renders in report.md.
import { escapeForTerminal } from "@trust-boundary/contract";
import type { Picture, PictureNode } from "../html/scan-data.ts";

const CLASSES = {
  source: "fill:#ddf4ff,stroke:#0969da,color:#1f2328",
  open: "fill:#ffebe9,stroke:#cf222e,color:#1f2328",
  unsure: "fill:#fff8c5,stroke:#9a6700,color:#1f2328",
  closed: "fill:#dafbe1,stroke:#1a7f37,color:#1f2328",
};

/** All but letters, digits and a few harmless signs become entity codes, so that a name cannot be syntax, markup or a link. */
function mermaidText(text: string): string {
  return escapeForTerminal(text).replace(
    /[^\p{L}\p{N} _-]|(?<![\p{L}\p{N}])[_-]|[_-](?![\p{L}\p{N}])/gu,
    (character) => `#${character.codePointAt(0)};`,
  );
}

function shapeOf({ kind, label, isGate, state }: PictureNode): string {
  const name = mermaidText(label) || " ";
  if (kind === "source") return `[/"source: ${name}"/]:::source`;
  if (kind === "step") return isGate ? `{{"${name}, asks a person"}}:::closed` : `["${name}"]`;
  if (kind !== "sink") return `(["${name}"])`;
  const tone = state === "open" ? "open" : state === "unknown" || state === "accepted" ? "unsure" : "closed";
  return `[["${name}: ${state === "open" ? "OPEN" : state}"]]:::${tone}`;
}

export function mermaidOf({ nodes, edges }: Picture): string[] {
  const open = edges.flatMap(({ isOpen }, index) => (isOpen ? index : []));
  return [
    "flowchart LR",
    ...nodes.map((node, index) => `  n${index}${shapeOf(node)}`),
    ...edges.map(({ from, to, isOpen }) => `  n${from} ${isOpen ? "==>" : "-->"} n${to}`),
    ...Object.entries(CLASSES).map(([name, style]) => `  classDef ${name} ${style}`),
    ...(open.length > 0 ? [`  linkStyle ${open.join(",")} stroke:#cf222e`] : []),
  ];
}
