// The hash says which page is shown. The report's components keep keys of their own in it, which a link from here drops.
import { useLayoutEffect, useState } from "preact/hooks";

export type Route = Partial<Record<"view" | "run" | "tab" | "trace" | "from" | "to", string>>;

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

export function goTo(route: Route): void {
  location.hash = linkTo(route);
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}
