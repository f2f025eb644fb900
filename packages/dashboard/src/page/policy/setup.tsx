// What the page shows while there is no policy to edit.
import { visible } from "@trust-boundary/operator/visible";
import { Card } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { isActive, useDashboard } from "../core/context.ts";
import { Field, Form, Problems } from "../core/parts.tsx";

export function DraftOffer({ file }: { file: string }): VNode {
  const { job, post } = useDashboard();
  const draft = async (text: (name: string) => string): Promise<boolean> => {
    await post("init", { graph: text("graph") || undefined });
    return false;
  };
  return (
    <Card title="No policy yet">
      <p class="ui-text">
        The dashboard can draft <code>{visible(file)}</code> from your agent, as <code>trust-boundary init</code> does.
        It starts your graph with a scripted model, lists the tools, and guesses which of them are risky.
      </p>
      <Form label="Draft a policy" onSubmit={draft}>
        <Field label="Graph, if it is not found or there are several">
          <input name="graph" maxLength={500} placeholder="./src/agent.ts:graph" />
        </Field>
        <button type="submit" class="ui-primary" disabled={isActive(job)}>
          Draft a policy
        </button>
      </Form>
    </Card>
  );
}

export function BrokenConfig({ file, problems }: { file: string; problems: string[] }): VNode {
  return (
    <>
      <Problems title={`${visible(file)} cannot be read`} lines={problems} />
      <p class="quiet">
        Mend it in your editor, and this page will follow. The file, the dataset and the runs are untouched.
      </p>
    </>
  );
}
