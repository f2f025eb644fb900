import { useLayoutEffect } from "preact/hooks";

/** Binds single-key shortcuts. A key that is pressed with a modifier, or typed in a field, is ignored. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea");
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}
