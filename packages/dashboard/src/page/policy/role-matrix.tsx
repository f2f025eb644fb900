import { visible } from "@trust-boundary/operator/visible";
import { Card, Table } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { PolicyView, ToolCard } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Field, Form, NOT_BLANK, RemoveButton } from "../core/parts.tsx";

const LAST_ROLE =
  "This is the last role. With none, the guard checks no roles, and no tool is denied to anyone by role.";

function Permission({ role, tool }: { role: PolicyView["roles"][number]; tool: ToolCard }): VNode {
  const { edit } = useDashboard();
  if (tool.sensitivity === "low") return <span class="ui-permission">Allowed</span>;
  const isAllowed = role.permissions.includes(tool.name);
  const word = isAllowed ? "Allowed" : "Denied";
  return (
    <button
      type="button"
      class={`ui-permission ${isAllowed ? "pass" : "fail"}`}
      aria-label={`${tool.name} for ${role.name}: ${word}`}
      onClick={() => edit({ type: "set-permission", role: role.name, tool: tool.name, isAllowed: !isAllowed })}
    >
      {word}
    </button>
  );
}

export function RoleMatrix({ policy: { roles, tools } }: { policy: PolicyView }): VNode {
  const { edit } = useDashboard();
  const headings = roles.map(({ name }) => (
    <span key={name} class="ui-role">
      {visible(name)}
      <RemoveButton
        asksFirst
        warning={roles.length === 1 ? LAST_ROLE : undefined}
        what={`the role ${name}`}
        onClick={() => edit({ type: "remove-role", role: name })}
      />
    </span>
  ));
  return (
    <Card title="Role matrix" hint="Click a cell to change it. Every role may use a low tool.">
      {roles.length === 0 ? (
        <p class="ui-text quiet">
          There are no roles, so the guard checks none. The permission dataset needs at least one.
        </p>
      ) : (
        <Table class="ui-matrix" columns={["Tool", ...headings]}>
          {tools.map((tool) => (
            <tr key={tool.name}>
              <th scope="row">
                <code>{visible(tool.name)}</code>
              </th>
              {roles.map((role) => (
                <td key={role.name}>
                  <Permission role={role} tool={tool} />
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
      <Form
        class="ui-form ui-short"
        label="Add a role"
        onSubmit={(text) => edit({ type: "add-role", role: text("role") })}
      >
        <Field label="New role">
          <input name="role" required pattern={NOT_BLANK} maxLength={200} />
        </Field>
        <button type="submit">Add role</button>
      </Form>
    </Card>
  );
}
