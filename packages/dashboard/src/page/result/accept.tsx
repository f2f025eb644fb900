import type { FindingCard } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { RunDetail } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Field, Form, NOT_BLANK, type Option, Select } from "../core/parts.tsx";
import { SavedNote } from "./saved-note.tsx";

const SUGGESTED_DAYS = 90;

/** The choices beside one path's id, which has no spaces. */
const SHOWN = "those shown";
const EVERY = "every source";

type Props = { run: RunDetail } & Pick<FindingCard, "sink" | "paths">;

function dayAfter(days: number): string {
  return new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
}

function AcceptForm({ run, sink, paths, onClose }: Props & { onClose(): void }): VNode {
  const { edit } = useDashboard();
  const [chosen, choose] = useState(SHOWN);
  const owner = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => owner.current?.focus(), []);
  const accept = async (text: (name: string) => string): Promise<boolean> => {
    const ids = chosen === SHOWN || chosen === EVERY ? paths.map(({ id }) => id) : [chosen];
    const target = { run: run.id, paths: ids, isForEverySource: chosen === EVERY };
    const isDone = await edit({
      type: "accept",
      ...target,
      owner: text("owner"),
      reason: text("reason"),
      until: text("until"),
    });
    if (isDone) onClose();
    return false;
  };
  const sources = paths.map(({ id, source }): Option<string> => [id, source]);
  const shown = paths.length === 1 ? (paths[0]?.source ?? "") : `the ${paths.length} sources shown`;
  return (
    <Form class="ui-form ui-even ui-accept" label={`Accept the risk to ${sink}`} onSubmit={accept}>
      <Field label="Owner">
        <input ref={owner} name="owner" required pattern={NOT_BLANK} maxLength={200} placeholder="Who answers for it" />
      </Field>
      <Field label="Reason">
        <input name="reason" required pattern={NOT_BLANK} maxLength={2000} placeholder="Why it can stay open" />
      </Field>
      <Field label="Until">
        <input
          name="until"
          type="date"
          required
          min={dayAfter(0)}
          max="9999-12-31"
          defaultValue={dayAfter(SUGGESTED_DAYS)}
        />
      </Field>
      <Select
        label="From"
        value={chosen}
        options={[[SHOWN, shown], ...(paths.length > 1 ? sources : []), [EVERY, "every source, also later ones"]]}
        onChange={choose}
      />
      <div class="ui-row">
        <button type="submit" class="ui-primary">
          Add to the config
        </button>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </Form>
  );
}

export function AcceptRisk({ run, sink, paths }: Props): VNode | null {
  const { config } = useDashboard();
  const [isOpen, setOpen] = useState(false);
  const open = paths.filter(({ isAccepted }) => !isAccepted);
  if (open.length === 0) return null;
  const risks = config.state === "valid" ? config.risks.filter((risk) => risk.sink === sink && !risk.isExpired) : [];
  const left = open.filter(({ source }) => !risks.some((risk) => (risk.source ?? source) === source));
  if (left.length === 0) return <SavedNote run={run} text="The config now accepts this risk." />;
  if (isOpen) return <AcceptForm run={run} sink={sink} paths={left} onClose={() => setOpen(false)} />;
  return (
    <button type="button" onClick={() => setOpen(true)}>
      Accept this risk…
    </button>
  );
}
