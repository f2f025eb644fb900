export interface Badge {
  label: string;
  pass: number;
  total: number;
  /** The number of cases that were inconclusive or ended in an error. */
  unsettled?: number;
}

const COLOURS = { green: "#2e7d32", amber: "#9a6700", red: "#c62828", grey: "#555" };
const PADDING = 6;
const INVALID_IN_XML = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u{e0000}-\u{e0fff}\ufffe\uffff]/gu;

function escapeXml(text: string): string {
  return text.replace(INVALID_IN_XML, " ").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Estimates the width in 11px Verdana. `textLength` then fits the text to that, whatever font the viewer has. */
function widthOf(text: string): number {
  const widths = [...text].map((character) => {
    if (/[ !',./:;Ifijlrt|-]/.test(character)) return 4;
    return /[MWmw%@]/.test(character) || character >= "\u2e80" ? 11 : 7;
  });
  return widths.reduce((sum: number, width) => sum + width, 0);
}

function colourOf({ pass, total, unsettled = 0 }: Badge): string {
  if (total === 0) return COLOURS.grey;
  if (pass === total) return COLOURS.green;
  return pass + unsettled === total ? COLOURS.amber : COLOURS.red;
}

function panel(text: string, left: number, colour: string): { svg: string; right: number } {
  const length = widthOf(text);
  const width = length + 2 * PADDING;
  const box = `<rect x="${left}" width="${width}" height="20" fill="${colour}"/>`;
  const textElement = `<text x="${left + PADDING}" y="14" textLength="${length}" fill="#fff">${escapeXml(text)}</text>`;
  return { svg: box + textElement, right: left + width };
}

/** A self-contained SVG. It shows counts, since a percentage would round 999 of 1,000 up to 100. */
export function drawBadge(badge: Badge): string {
  const message = `${badge.pass}/${badge.total} passed`;
  const title = escapeXml(`${badge.label}: ${message}`);
  const label = panel(badge.label, 0, COLOURS.grey);
  const value = panel(message, label.right, colourOf(badge));
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${value.right}" height="20" role="img" aria-label="${title}">
  <title>${title}</title>
  <clipPath id="corners"><rect width="${value.right}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#corners)" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    ${label.svg}
    ${value.svg}
  </g>
</svg>
`;
}
