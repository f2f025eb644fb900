// Small pieces that several views share.
import type { ComponentChildren, VNode } from "preact";
import type { Fact } from "../data.ts";
import { type ShownState, STATE_TONES, SYMBOLS, type Tone } from "./states.ts";

/** Writes a count with commas between its thousands, whatever the reader's locale. */
export function numeral(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function Pill({ tone, label = tone }: { tone: Tone; label?: string }): VNode {
  return (
    <span class={`pill ${tone}`}>
      <span aria-hidden="true">{SYMBOLS[tone]}</span> {label}
    </span>
  );
}

export function StatePill({ state }: { state: ShownState }): VNode {
  return <Pill tone={STATE_TONES[state]} label={state} />;
}

export function Card(props: { title: string; hint?: string; children: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.hint && <p>{props.hint}</p>}
      </header>
      {props.children}
    </section>
  );
}

/** The facts run on in a line, unless `isStacked` gives each a line of its own. */
export function Facts({ facts, isStacked }: { facts: Fact[]; isStacked?: boolean }): VNode | null {
  if (facts.length === 0) return null;
  return (
    <dl class={isStacked ? "facts stacked" : "facts"}>
      {facts.map(([label, value]) => (
        <div key={label + value}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A table that scrolls sideways on a narrow screen. The children are its rows. */
export function Table(props: { class?: string; columns: ComponentChildren[]; children: ComponentChildren }): VNode {
  return (
    <div class="scroll">
      <table class={props.class}>
        <thead>
          <tr>
            {props.columns.map((column, index) => (
              <th scope="col" key={index}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}
