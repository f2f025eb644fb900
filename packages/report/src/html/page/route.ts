// The URL's hash decides all that the page shows, so every view can be linked to and works with the Back button.
import { useLayoutEffect, useState } from "preact/hooks";

export type Route = Partial<Record<"case" | "event" | "q" | "status" | "category" | "cause" | "page", string>>;

function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** The second value changes the route without adding to the history, as typing in a search should. */
export function useRoute(): [Route, (route: Route) => void] {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const replace = (next: Route): void => {
    setRoute(next);
    history.replaceState(null, "", linkTo(next));
  };
  return [route, replace];
}
