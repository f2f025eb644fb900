// All that the page shows follows from its address, so any view can be linked to and gone back to.
import { useLayoutEffect, useState } from "preact/hooks";

export type Route = Partial<Record<"case" | "event" | "q" | "status" | "category" | "cause" | "page", string>>;

function current(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** The second value changes the route without adding to the history, as typing in a search should. */
export function useRoute(): [Route, (route: Route) => void] {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const replace = (next: Route): void => {
    setRoute(next);
    history.replaceState(null, "", linkTo(next));
  };
  return [route, replace];
}
