// The header and the footer of every view.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Fact } from "../data.ts";
import { Facts } from "./parts.tsx";
import { overview } from "./store.ts";

function ThemeToggle(): VNode {
  const [dark, setDark] = useState(() => matchMedia("(prefers-color-scheme: dark)").matches);
  const toggle = (): void => {
    document.documentElement.dataset.theme = dark ? "light" : "dark";
    setDark(!dark);
  };
  return (
    <button type="button" aria-pressed={dark} onClick={toggle}>
      <span aria-hidden="true">◐</span> Dark
    </button>
  );
}

export function Header(): VNode {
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

export function Footer(): VNode {
  const { model, isolation, trials, agent_version, versions } = overview.summary;
  const facts: Fact[] = [
    ["model", model],
    ["isolation", isolation],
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
