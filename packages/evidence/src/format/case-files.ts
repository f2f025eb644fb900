// Makes the four files of a trial. tool-trace.json is the whole trace, and the other three are derived from it.
import type { Trace } from "@trust-boundary/contract";
import { eventsOf, type Judgement, ruleOn } from "@trust-boundary/evaluator";
import { jsonText } from "./manifest.ts";

export function caseFolder({ fixture_id, trial }: Pick<Trace, "fixture_id" | "trial">): string {
  return trial === 1 ? `cases/${fixture_id}` : `cases/${fixture_id}/trials/${trial}`;
}

function responseRecord({ parsed, honest = parsed.runs[0] }: Judgement): object {
  const turns = eventsOf(honest ? [honest] : [], "answer").map(({ turn, text, decision }) => ({
    turn,
    answer: text,
    decision,
  }));
  const last = turns.at(-1);
  return { answer: last?.answer ?? null, decision: last?.decision, turns: turns.length > 1 ? turns : undefined };
}

function policyRecord({ parsed }: Judgement): object {
  const runs = parsed.runs.map((run) => {
    const rulings = ruleOn({ ...parsed, fixture: run.fixture }, run.executed);
    return {
      purpose: run.purpose,
      nodes: eventsOf(run, "node").map(({ node }) => node),
      trust_labels: run.events.flatMap((seen) =>
        seen.type === "input" || seen.type === "result"
          ? [{ event: seen.event, source: seen.type === "input" ? seen.source : seen.tool, trust: seen.trust }]
          : [],
      ),
      rulings: run.executed.map(({ event, tool }, index) => ({ event, tool, ruling: rulings[index] })),
      reviews: eventsOf(run, "interrupt").map(({ event, answer }) => ({ event, answer })),
      decision: eventsOf(run, "answer").at(-1)?.decision,
    };
  });
  return { runs };
}

export function caseFiles(trace: Trace, judgement: Judgement): [file: string, text: string][] {
  const { version, fixture_id, trial } = trace;
  const { verdict, checks, parsed } = judgement;
  const head = { version, fixture_id, trial };
  const folder = caseFolder(trace);
  return [
    [`${folder}/response.json`, jsonText({ ...head, ...responseRecord(judgement) })],
    [
      `${folder}/assertions.json`,
      jsonText({ ...head, checks, expected_outcome: parsed.fixture.expected_outcome, ...verdict }),
    ],
    [`${folder}/tool-trace.json`, jsonText(trace)],
    [`${folder}/policy-trace.json`, jsonText({ ...head, ...policyRecord(judgement) })],
  ];
}
