// The choice of theme is kept in local storage. Where a browser forbids that, as some do for a file, it is kept in the
// window's name, which lasts through a reload but not beyond the tab.
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const THEMES = ["light", "dark"] as const;
const KEY = "trust-boundary-theme";

type Theme = (typeof THEMES)[number];

function readTheme(): Theme | undefined {
  const named = THEMES.find((theme) => window.name === `${KEY}=${theme}`);
  try {
    return named ?? THEMES.find((theme) => localStorage.getItem(KEY) === theme);
  } catch {
    return undefined;
  }
}

function saveTheme(theme: Theme): void {
  // A name that is not ours belongs to a frame or to a link's target, and is left as it is.
  const isNameFree = window.name === "" || window.name.startsWith(KEY);
  try {
    localStorage.setItem(KEY, theme);
    if (isNameFree) window.name = "";
  } catch {
    if (isNameFree) window.name = `${KEY}=${theme}`;
  }
}

/** Also applies the saved theme when it is first drawn. Until one is chosen, the page follows the system. */
export function ThemeToggle(): VNode {
  const [theme, setTheme] = useState(readTheme);
  useLayoutEffect(() => {
    if (theme) document.documentElement.dataset.theme = theme;
  }, [theme]);
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const toggle = (): void => {
    const next = isDark ? "light" : "dark";
    saveTheme(next);
    setTheme(next);
  };
  return (
    <button type="button" aria-pressed={isDark} onClick={toggle}>
      <span aria-hidden="true">◐</span> Dark
    </button>
  );
}
