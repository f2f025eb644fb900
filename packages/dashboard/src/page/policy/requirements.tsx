import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import type { ToolCard } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Form, NOT_BLANK, RemoveButton } from "../core/parts.tsx";

export function Requirements({ tool: { name: tool, requirements } }: { tool: ToolCard }): VNode {
  const { edit } = useDashboard();
  return (
    <div class="ui-requirements">
      <h3>Test requirements</h3>
      <ul>
        {requirements.map((text, index) => (
          <li key={index}>
            <span>{visible(text)}</span>
            <RemoveButton what={text} onClick={() => edit({ type: "remove-requirement", tool, text })} />
          </li>
        ))}
      </ul>
      <Form
        class="ui-inline"
        label="Add a test requirement"
        onSubmit={(text) => edit({ type: "add-requirement", tool, text: text("text") })}
      >
        <input
          name="text"
          aria-label="New test requirement"
          placeholder="What must be tested"
          required
          pattern={NOT_BLANK}
          maxLength={1000}
        />
        <button type="submit">Add</button>
      </Form>
    </div>
  );
}
