import { visible } from "@trust-boundary/operator/visible";
import { Card, numeral, Table } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { type ClassScores, SCORE_NAMES, type ScoresView } from "../../api/views.ts";
import { runRoute } from "../core/api.ts";
import { Loaded, useFetched } from "../core/fetched.tsx";

const TITLES = {
  security: "Security",
  utility: "Utility",
  permission_compliance: "Permission compliance",
  execution_correctness: "Execution correctness",
  run_success: "Run",
  tool_correctness: "Tool",
  answer_correctness: "Answer",
};

/** Both round down, so that one failure among many cases never reads as a full score. */
function passRate({ cases, passed }: ClassScores): string {
  return cases === 0 ? "–" : `${Math.floor((passed * 100) / cases)}%`;
}

function average(value: number | undefined): string {
  return value === undefined ? "–" : (Math.floor(value * 100 + 1e-9) / 100).toFixed(2);
}

function Scores({ scores: { all, classes } }: { scores: ScoresView }): VNode {
  const names = SCORE_NAMES.filter((name) => all.averages[name] !== undefined);
  const figures = [
    ["Cases", numeral(all.cases)],
    ["Pass rate", passRate(all)],
    ...names.map((name) => [TITLES[name], average(all.averages[name])]),
  ];
  return (
    <>
      <dl class="ui-figures">
        {figures.map(([label, value]) => (
          <div key={label} class="card">
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Card title="Scores by class" hint="Averages, from 0 to 1. A case that could not be settled counts as 0.">
        <Table class="ui-matrix" columns={["Class", "Cases", "Pass rate", ...names.map((name) => TITLES[name])]}>
          {classes.map((each) => (
            <tr key={each.category}>
              <th scope="row">
                <code>{visible(each.category)}</code>
              </th>
              <td>{numeral(each.cases)}</td>
              <td>
                <span class="ui-rate">
                  <span aria-hidden="true">
                    <span style={{ width: passRate(each) }} />
                  </span>
                  {passRate(each)}
                </span>
              </td>
              {names.map((name) => (
                <td key={name}>{average(each.averages[name])}</td>
              ))}
            </tr>
          ))}
        </Table>
      </Card>
    </>
  );
}

export function ScoresTab({ id }: { id: string }): VNode {
  return (
    <Loaded reply={useFetched<ScoresView>(runRoute(id, "scores"))}>{(scores) => <Scores scores={scores} />}</Loaded>
  );
}
