import type { VNode } from "preact";
import type { Fact } from "../data.ts";
import { Card, Facts } from "./parts.tsx";

export function ScanWarnings({ warnings }: { warnings: Fact[] }): VNode {
  return (
    <Card title="Warnings" hint="What the policy lets through that may not be meant. They do not fail the scan.">
      <Facts isStacked facts={warnings} />
    </Card>
  );
}
