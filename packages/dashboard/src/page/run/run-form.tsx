import { Card, counted } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { RunRequest } from "../../api/requests.ts";
import type { DatasetView } from "../../api/views.ts";
import { isActive, useDashboard } from "../core/context.ts";
import { useLive } from "../core/fetched.tsx";
import { Field, Form, NOT_BLANK, type Option, Select } from "../core/parts.tsx";
import { KINDS, MODELS } from "../core/words.ts";

type Kind = RunRequest["kind"];
type Model = RunRequest["model"];

/** A replay reads the project's recordings, which are of its own fixtures. */
const MODELS_OF: Record<Kind, Model[]> = {
  scan: ["hijacked"],
  dataset: ["hijacked", "live"],
  fixtures: ["hijacked", "replay", "live"],
};

/** For each kind of run: what it does, or what it lacks. */
function useKinds(): { kind: Kind; about: string; isReady: boolean }[] {
  const { config } = useDashboard();
  const dataset = useLive<DatasetView>("dataset");
  const cases = dataset?.outcome === "ok" ? dataset.value.rows.length : 0;
  const hasFixtures = config.state === "valid" && config.hasFixtures;
  return [
    { kind: "scan", about: "Try every untrusted source against every high tool.", isReady: true },
    {
      kind: "dataset",
      about: cases > 0 ? `Run the ${counted(cases, "permission case")}.` : "Generate the dataset first.",
      isReady: cases > 0,
    },
    {
      kind: "fixtures",
      about: hasFixtures ? "Run the fixtures that the config lists." : "The config lists no fixtures.",
      isReady: hasFixtures,
    },
  ];
}

export function RunForm({ suggestedName }: { suggestedName: string }): VNode {
  const { job, post, model, chooseModel } = useDashboard();
  const kinds = useKinds();
  const [chosen, choose] = useState<Kind>("scan");
  const kind = kinds.find((each) => each.kind === chosen && each.isReady)?.kind ?? "scan";
  const used = MODELS_OF[kind].includes(model) ? model : "hijacked";
  const models = MODELS_OF[kind].map((each): Option<Model> => [each, MODELS[each]]);
  const chooseKind = (next: Kind): void => {
    choose(next);
    if (!MODELS_OF[next].includes(model)) chooseModel("hijacked");
  };
  // The badge must not go on naming a model once the form that chose it is gone.
  useEffect(() => () => chooseModel("hijacked"), []);
  const start = async (text: (name: string) => string): Promise<boolean> => {
    const request: RunRequest = { name: text("name") || suggestedName, kind, model: used, settings: {} };
    return (await post("runs", request)).outcome === "ok";
  };
  return (
    <Card title="New run">
      <div class="ui-kinds" role="radiogroup" aria-label="What to run">
        {kinds.map((each) => (
          <label key={each.kind}>
            <input
              type="radio"
              name="kind"
              checked={each.kind === kind}
              disabled={!each.isReady}
              onChange={() => chooseKind(each.kind)}
            />
            <b>{KINDS[each.kind]}</b>
            <small>{each.about}</small>
          </label>
        ))}
      </div>
      <Form label="New run" onSubmit={start}>
        <Field label="Name">
          <input name="name" pattern={NOT_BLANK} maxLength={100} placeholder={suggestedName} />
        </Field>
        <Select label="Model" value={used} options={models} onChange={chooseModel} />
        <button type="submit" class="ui-primary" disabled={isActive(job)}>
          Start
        </button>
      </Form>
      {used === "live" && (
        <p class="ui-text ui-warning">A live run calls your model with your keys, and you pay for each call.</p>
      )}
    </Card>
  );
}
