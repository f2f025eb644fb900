import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ConsoleLine } from "../../api/views.ts";

/** It follows the newest line, unless the reader has scrolled up. */
export function Console({ lines }: { lines: ConsoleLine[] }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  const noteScroll = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void => {
    isFollowing.current = scrollTop + clientHeight >= scrollHeight - 4;
  };
  return (
    <div
      ref={box}
      class="ui-console"
      role="log"
      aria-label="Console"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
      tabIndex={0}
      onScroll={(event) => noteScroll(event.currentTarget)}
    >
      {lines.map(({ text, tone }, index) => (
        <div key={index} class={tone}>
          {visible(text)}
        </div>
      ))}
    </div>
  );
}
