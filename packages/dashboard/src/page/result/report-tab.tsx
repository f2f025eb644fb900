import { type CaseDetail, type Overview, ReportView, type ScanCell } from "@trust-boundary/report/page";
import type { ComponentChildren, VNode } from "preact";
import type { RunDetail } from "../../api/views.ts";
import { call, runRoute } from "../core/api.ts";
import { Loaded, useFetched } from "../core/fetched.tsx";
import { AcceptRisk } from "./accept.tsx";
import { SettleAction } from "./settle.tsx";

type Actions = Omit<Parameters<typeof ReportView>[0], "store">;

export function Report({ id: run, ...actions }: { id: string } & Actions): VNode {
  const loadCase = async (id: string): Promise<CaseDetail | undefined> => {
    const reply = await call<CaseDetail | undefined>(runRoute(run, "case", { id }));
    if (reply.outcome !== "ok") throw new Error(reply.problems.join(" "));
    return reply.value;
  };
  return (
    <Loaded reply={useFetched<Overview>(runRoute(run, "overview"))}>
      {(overview) => <ReportView store={{ overview, loadCase }} {...actions} />}
    </Loaded>
  );
}

export function ReportTab({ run }: { run: RunDetail }): VNode {
  const pathActions = ({ id, source, sink, state, isAccepted = false }: ScanCell): ComponentChildren => {
    if (state === "open") return <AcceptRisk run={run} sink={sink} paths={[{ id, source, isAccepted }]} />;
    const settlement = run.settlements.find(({ path }) => path === id);
    return (
      settlement && (
        <details class="ui-offer">
          <summary>Settle this path</summary>
          <SettleAction run={run} settlement={settlement} />
        </details>
      )
    );
  };
  return (
    <Report
      id={run.id}
      findingActions={({ sink, paths }) => <AcceptRisk run={run} sink={sink} paths={paths} />}
      pathActions={pathActions}
    />
  );
}
