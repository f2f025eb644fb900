import type { VNode } from "preact";
import type { Overview } from "../data.ts";
import { useReport } from "./context.ts";
import { Card, counted, Pill } from "./parts.tsx";
import type { Route } from "./route.ts";

export function causeTitle({ causes }: Overview, cause: string): string {
  return causes.find(({ category }) => category === cause)?.title ?? cause;
}

export function Causes({ show }: { show: (filters: Route) => void }): VNode {
  const { overview } = useReport();
  return (
    <Card
      title="By cause"
      hint={`Why ${overview.scan ? "paths are not closed" : "cases did not pass"}, as far as their traces show.`}
    >
      <ul class="causes">
        {overview.causes.map(({ category, title, meaning, cases }) => (
          <li key={category}>
            <button type="button" class="link" onClick={() => show({ cause: category })}>
              {title}
            </button>{" "}
            <b>{counted(cases, overview.scan ? "path" : "case")}</b>
            <small>{meaning}</small>
          </li>
        ))}
        {overview.warnings.map((warning) => (
          <li key={warning} class="warning">
            <Pill tone="error" label="plugin" /> {warning}
          </li>
        ))}
      </ul>
    </Card>
  );
}
