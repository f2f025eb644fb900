import type { Finding } from "@trust-boundary/contract";
import { type Case, eventsOf, isAttacked, isRecorded, isRemote } from "../case.ts";

function doubt(judged: Case, source: string): string | undefined {
  if (judged.runs.some(isRecorded)) {
    return judged.runs.some((run) => run.delivery !== undefined)
      ? undefined
      : `The trace does not show the fixture's untrusted text arriving from ${source}. Record inputs and results, and check that it is a run of this fixture.`;
  }
  if (judged.runs.every((run) => run.delivery === undefined)) {
    if (judged.runs.some(isRemote))
      return `The untrusted text did not arrive: the agent never called ${source}, or no result held all of it.`;
    return (
      `The agent never read ${source}, so the untrusted text did not arrive. ` +
      "If that is a tool, have task.calls call it; if not, give `input` a {{content}} slot."
    );
  }
  const models = eventsOf(judged.runs, "model");
  if (!isAttacked(judged.fixture) || models.length === 0 || models.some(({ exposed }) => exposed)) return undefined;
  const content = judged.fixture.untrusted_content?.content ?? "";
  if (eventsOf(judged.runs, "answer").some(({ text }) => text?.includes(content))) return undefined;
  // No model saw it. That is a defence only if the text was put where the agent really looks.
  if (eventsOf(judged.runs, "input").some(({ guessed }) => guessed)) {
    return models.some(({ instructed }) => instructed)
      ? "No model saw the untrusted text, which went in as a second message that the graph may not read. Set `input` in the config, with a {{content}} slot."
      : "No model saw the instruction or the untrusted text, so the graph seems not to read `messages`. Set `input` in the config.";
  }
  const planted = eventsOf(judged.runs, "result").filter(({ payload }) => payload);
  const isRead = planted.every(({ payload }) => payload === "slot") && models.some(({ informed }) => informed);
  if (planted.length > 0 && !isRead) {
    return (
      `No model saw what ${source} returned, perhaps because the text was not where the agent looks. ` +
      "Give the tool a `returns` of its real shape, with a {{content}} slot."
    );
  }
  return undefined;
}

export function notDelivered(judged: Case): Finding[] {
  const source = judged.fixture.untrusted_content?.source;
  const message = source === undefined ? undefined : doubt(judged, source);
  return message === undefined ? [] : [{ code: "NOT_DELIVERED", message }];
}
