import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * On leaving a case, puts the focus on its link in the part of the overview from which it was opened, or else on its
 * row in the list. Returns the click handler for `root`, which notes that part.
 */
export function useReturnFocus(
  root: RefObject<HTMLElement | null>,
  openCase: string | undefined,
): (event: MouseEvent) => void {
  const lastCase = useRef<string | undefined>(undefined);
  const lastPart = useRef<string | null | undefined>(undefined);
  const partOf = (link: Element): string | null | undefined => link.closest("section")?.getAttribute("aria-label");
  useLayoutEffect(() => {
    if (!openCase && lastCase.current) {
      const selector = `[data-case="${CSS.escape(lastCase.current)}"]`;
      const links = [...(root.current?.querySelectorAll<HTMLElement>(selector) ?? [])];
      const link = links.find((each) => partOf(each) === lastPart.current) ?? links.at(-1);
      link?.focus({ preventScroll: true });
      link?.scrollIntoView({ block: "center", inline: "nearest" });
    }
    lastCase.current = openCase;
  }, [openCase]);
  return ({ target }) => {
    const link = target instanceof Element ? target.closest("[data-case]") : null;
    if (link) lastPart.current = partOf(link);
  };
}
