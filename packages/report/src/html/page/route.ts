// The URL's hash decides all that the report shows, so every view can be linked to and works with the Back button.
// A host page may keep keys of its own in the hash. The report ignores them, and keeps them in each of its links.
import { useLayoutEffect, useState } from "preact/hooks";

/** The keys of the hash that are the report's. A host page must not use them, and drops them to leave the report. */
export const ROUTE_KEYS = ["q", "status", "category", "cause", "page", "case", "event"] as const;

export type Route = Partial<Record<(typeof ROUTE_KEYS)[number], string>>;

/** Goes to a route. `replace` changes the current entry of the history instead of adding one. */
export type Navigate = (route: Route, how?: "push" | "replace") => void;

function currentRoute(): Route {
  const params = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(ROUTE_KEYS.map((key) => [key, params.get(key) ?? undefined]));
}

export function linkTo(route: Route): string {
  const params = new URLSearchParams(location.hash.slice(1));
  for (const key of ROUTE_KEYS) {
    const value = route[key];
    params.delete(key);
    if (value) params.set(key, value);
  }
  return `#${params}`;
}

/** The link keeps the list's filters and page, so that the way back survives a reload. */
export function linkToCase(id: string, event?: number): string {
  return linkTo({ ...currentRoute(), case: id, event: event?.toString() });
}

export function useRoute(): [Route, Navigate] {
  const [, setVersion] = useState<unknown>();
  const redraw = (): void => setVersion({});
  useLayoutEffect(() => {
    addEventListener("hashchange", redraw);
    return () => removeEventListener("hashchange", redraw);
  }, []);
  const navigate: Navigate = (route, how = "push") => {
    const link = linkTo(route);
    if (link === linkTo(currentRoute())) return;
    history[how === "push" ? "pushState" : "replaceState"](null, "", link);
    redraw();
  };
  return [currentRoute(), navigate];
}
