// The header and the footer of every view.
import type { VNode } from "preact";
import type { Fact, Overview } from "../data.ts";
import { Facts } from "./parts.tsx";
import { ThemeToggle } from "./theme.tsx";

export function Header({ overview }: { overview: Overview }): VNode {
  const { agent, timestamp, commit } = overview.summary;
  return (
    <header class="masthead">
      <span class="brand">Trust boundary {overview.scan ? "scan" : "run"}</span>
      <code>{agent}</code>
      <span class="quiet">{[commit?.slice(0, 7), timestamp].filter(Boolean).join(" · ")}</span>
      <ThemeToggle />
    </header>
  );
}

export function Footer({ overview }: { overview: Overview }): VNode {
  const { model, isolation, audit, trials, agent_version, versions } = overview.summary;
  const facts: Fact[] = [
    ["model", model],
    ["isolation", audit ? `${isolation}, with the ${audit} audited` : isolation],
    ["trials", String(trials)],
    ["agent", agent_version],
    ...Object.entries(versions),
  ];
  return (
    <footer>
      <p>
        {model === "hijacked" && "A hijacked run tests guards, not a model. "}A pass covers the declared policy and the
        arguments tried. <code>trust-boundary verify</code> checks the folder that this report came from.
      </p>
      <Facts facts={facts} />
    </footer>
  );
}
