// Draws the agent's graph. Each kind of node has a shape of its own and each state a word, besides their colours.
import type { VNode } from "preact";
import { useId, useMemo } from "preact/hooks";
import type { Box, Point } from "../picture/boxes.ts";
import type { Curve } from "../picture/curves.ts";
import { layOut } from "../picture/layout.ts";
import type { Picture, PictureNode } from "../scan-data.ts";
import { Card } from "./parts.tsx";
import { STATE_TONES, SYMBOLS } from "./states.ts";

/** A picture that is too wide shrinks to this share of its size, and then scrolls. */
const MIN_SCALE = 0.8;
const TIP = 10;
const LEGEND: [PictureNode, string][] = [
  [{ label: "", kind: "source" }, "source of untrusted text"],
  [{ label: "", kind: "step" }, "step of the graph"],
  [{ label: "", kind: "step", isGate: true }, "gate: a person is asked"],
  [{ label: "", kind: "sink" }, "sink, with its worst state"],
];

function classOf({ kind, isGate, state }: PictureNode): string {
  return ["shape", `is-${kind}`, isGate && "is-gate", state && STATE_TONES[state]].filter(Boolean).join(" ");
}

/** The outline of a node, round the origin. */
function Shape({ node, width, height }: Pick<Box, "node" | "width" | "height">): VNode {
  const [x, y] = [width / 2, height / 2];
  const tip = Math.min(TIP, y);
  if (node.kind === "source") return <path d={`M${-x},${-y}H${x - tip}L${x},0L${x - tip},${y}H${-x}Z`} />;
  if (node.kind === "sink") return <path d={`M${tip - x},${-y}H${x}V${y}H${tip - x}L${-x},0Z`} />;
  if (node.isGate) return <path d={`M${tip - x},${-y}H${x - tip}L${x},0L${x - tip},${y}H${tip - x}L${-x},0Z`} />;
  return <rect x={-x} y={-y} width={width} height={height} rx={node.kind === "step" ? y / 3 : y} />;
}

function Words({ box: { node, name, caption, width } }: { box: Box }): VNode {
  const inset = width / 2 - 10;
  if (node.kind === "source") return <text x={-inset}>{name}</text>;
  if (node.kind === "sink")
    return (
      <>
        <text x={6 - inset}>{name}</text>
        {node.state && (
          <text class="caption" x={inset}>
            {SYMBOLS[STATE_TONES[node.state]]} {caption}
          </text>
        )}
      </>
    );
  return (
    <>
      <text y={caption ? -7 : 0}>{name}</text>
      {caption && (
        <text class="caption" y={9}>
          {caption}
        </text>
      )}
    </>
  );
}

function pathOf(curves: Curve[]): string {
  const show = ({ x, y }: Point): string => `${x.toFixed(1)},${y.toFixed(1)}`;
  return curves
    .map(([start, ...rest], index) => `${index === 0 ? `M${show(start)}` : ""}C${rest.map(show).join(" ")}`)
    .join("");
}

function Legend(): VNode {
  return (
    <ul class="legend graph">
      {LEGEND.map(([node, meaning]) => (
        <li key={meaning}>
          <svg class={classOf(node)} viewBox="-15 -8 30 16" width={30} height={16} aria-hidden="true">
            <Shape node={node} width={28} height={14} />
          </svg>
          {meaning}
        </li>
      ))}
      {["edge open", "edge"].map((kind) => (
        <li key={kind}>
          <svg width={30} height={16} aria-hidden="true">
            <path class={kind} d="M0,8H30" />
          </svg>
          {kind === "edge" ? "thin: any other edge" : "thick: on an open route"}
        </li>
      ))}
    </ul>
  );
}

export function GraphPicture({ picture }: { picture: Picture }): VNode {
  const { boxes, lines, bounds } = useMemo(() => layOut(picture), [picture]);
  const { left, top, width, height } = bounds;
  const id = useId();
  return (
    <Card title="The graph" hint={picture.note ?? "Where untrusted text comes in, and what it can reach."}>
      <div class="scroll">
        <svg
          class="graph picture"
          viewBox={`${left} ${top} ${width} ${height}`}
          style={{ maxWidth: `${width}px`, minWidth: `${width * MIN_SCALE}px` }}
          role="img"
          aria-label="The agent's sources, steps and sinks. The table of paths gives the state of each sink."
        >
          {["plain", "open"].map((kind) => (
            <marker
              key={kind}
              id={`${id}-${kind}`}
              class={kind}
              markerUnits="userSpaceOnUse"
              markerWidth={9}
              markerHeight={9}
              refX={7.5}
              refY={4.5}
              orient="auto"
            >
              <path d="M0,0L9,4.5L0,9Z" />
            </marker>
          ))}
          {lines.map(({ from, to, isOpen, curves }, index) => (
            <path
              key={index}
              class={isOpen ? "edge open" : "edge"}
              d={pathOf(curves)}
              marker-end={`url(#${id}-${isOpen ? "open" : "plain"})`}
            >
              <title>{`${from.node.label} → ${to.node.label}`}</title>
            </path>
          ))}
          {boxes.map((box, index) => (
            <g key={index} class={classOf(box.node)} transform={`translate(${box.x} ${box.y})`}>
              <title>{box.node.label}</title>
              <Shape node={box.node} width={box.width} height={box.height} />
              <Words box={box} />
            </g>
          ))}
        </svg>
      </div>
      <Legend />
    </Card>
  );
}
