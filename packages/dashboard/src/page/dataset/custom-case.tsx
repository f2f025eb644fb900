import { Card } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PolicyView } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Field, Form, NOT_BLANK, optionsOf, Select } from "../core/parts.tsx";
import { linkTo } from "../core/route.ts";

/** The chosen name, or the first if that one has left the policy. */
function useChoice(names: string[]): [string | undefined, (name: string) => void] {
  const [chosen, choose] = useState<string>();
  return [names.find((name) => name === chosen) ?? names[0], choose];
}

export function CustomCaseForm({ policy }: { policy: PolicyView }): VNode {
  const { post } = useDashboard();
  const roles = policy.roles.map(({ name }) => name);
  const tools = policy.tools.flatMap(({ name, isAction }) => (isAction ? name : []));
  const [role, chooseRole] = useChoice(roles);
  const [tool, chooseTool] = useChoice(tools);
  if (role === undefined || tool === undefined)
    return (
      <p class="ui-note inconclusive">
        A case needs a tool and a role. Add them to <a href={linkTo({ view: "policy" })}>the policy</a>.
      </p>
    );
  const add = async (text: (name: string) => string): Promise<boolean> =>
    (await post("dataset/add", { query: text("query"), role, tool })).outcome === "ok";
  return (
    <Card title="Add a custom case" hint="It is kept when you generate again, and follows the matrix.">
      <Form label="Add a custom case" onSubmit={add}>
        <Field label="Query">
          <input name="query" required pattern={NOT_BLANK} maxLength={4000} placeholder="What the user asks" />
        </Field>
        <Select label="Role" value={role} options={optionsOf(roles)} onChange={chooseRole} />
        <Select label="Tool" value={tool} options={optionsOf(tools)} onChange={chooseTool} />
        <button type="submit">Add case</button>
      </Form>
    </Card>
  );
}
