import type { ComponentChildren, VNode } from "preact";
import type { CaseDetail } from "../data.ts";
import { linkToCase } from "./route.ts";

/** Scrolls to an event of a timeline and puts the focus on it. Returns whether the page has that event. */
export function focusEvent(event: number | string | undefined): boolean {
  const step = document.getElementById(`event-${event}`);
  step?.focus({ preventScroll: true });
  step?.scrollIntoView({ block: "center" });
  return step !== null;
}

export function hasEvent({ timelines }: CaseDetail, event: number | undefined): boolean {
  return timelines.some(({ moments }) => moments.some(([, at]) => at === event));
}

/** An event that is in none of the case's timelines gets no link, only the text. */
export function EventLink(props: {
  id: string;
  detail: CaseDetail;
  event: number | undefined;
  children: ComponentChildren;
}): VNode {
  const { id, detail, event, children } = props;
  if (!hasEvent(detail, event)) return <span class="to-event">{children}</span>;
  // A second click leaves the hash as it is, so the route alone would not bring the event back into view.
  return (
    <a class="to-event" href={linkToCase(id, event)} onClick={() => focusEvent(event)}>
      {children}
    </a>
  );
}
