import { useLayoutEffect } from "preact/hooks";

/** Single-key shortcuts. They leave alone the browser's own, and whatever is typed in a field. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      const isTyping = event.target instanceof Element && event.target.matches("input, select");
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}
