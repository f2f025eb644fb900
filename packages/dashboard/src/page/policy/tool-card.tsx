import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import type { ToolSettingsEdit } from "../../api/requests.ts";
import type { PolicyView, ToolCard } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Field, optionsOf, Select } from "../core/parts.tsx";
import { Requirements } from "./requirements.tsx";

const FLAGS = [
  ["untrusted", "Untrusted", "Outsiders write its result"],
  ["private", "Private", "Outsiders must not learn its result"],
  ["outbound", "Outbound", "Its arguments reach outsiders"],
  ["approval", "Approval", "A person must approve each call"],
] as const;

/** Resolves to whether the edit was made. */
type SetTool = (settings: ToolSettingsEdit) => Promise<boolean>;

/** What each tool's `untrusted` was when it was switched off. */
const lastUntrusted = new Map<string, ToolCard["untrusted"]>();

function Flags({ tool, set }: { tool: ToolCard; set: SetTool }): VNode {
  const fields = Array.isArray(tool.untrusted) ? tool.untrusted.join(", ") : "";
  const setFields = async (input: HTMLInputElement): Promise<void> => {
    const names = input.value.split(",").flatMap((name) => name.trim() || []);
    if (!(await set({ untrusted: names.length > 0 ? names : true }))) input.value = fields;
  };
  const toggle = (key: (typeof FLAGS)[number][0]): Promise<boolean> => {
    if (key !== "untrusted") return set({ [key]: !tool[key] });
    if (!tool.untrusted) return set({ untrusted: lastUntrusted.get(tool.name) ?? true });
    lastUntrusted.set(tool.name, tool.untrusted);
    return set({ untrusted: false });
  };
  return (
    <>
      <div class="ui-flags">
        {FLAGS.map(([key, label, meaning]) => (
          <button type="button" key={key} title={meaning} aria-pressed={Boolean(tool[key])} onClick={() => toggle(key)}>
            {label}
          </button>
        ))}
      </div>
      {tool.untrusted && (
        <Field label="Untrusted fields">
          <input
            key={fields}
            defaultValue={fields}
            placeholder="The whole result"
            onChange={(event) => setFields(event.currentTarget)}
          />
        </Field>
      )}
      {tool.fieldWarning && <small class="ui-warning">{visible(tool.fieldWarning)}</small>}
    </>
  );
}

/** The required role only documents the tool, so the card says when the matrix disagrees with it. */
function roleWarning({ name, requiredRole, sensitivity }: ToolCard, roles: PolicyView["roles"]): string | undefined {
  if (requiredRole === undefined) return undefined;
  if (sensitivity === "low") return "Every role may use a low tool. The required role is not enforced.";
  const isAllowed = roles.some((role) => role.name === requiredRole && role.permissions.includes(name));
  return isAllowed ? undefined : "The role matrix, which is what is enforced, does not allow this role.";
}

export function ToolCardView({ tool, roles }: { tool: ToolCard; roles: PolicyView["roles"] }): VNode {
  const { edit } = useDashboard();
  const set: SetTool = (settings) => edit({ type: "set-tool", tool: tool.name, settings });
  const roleNames = new Set([...roles.map(({ name }) => name), tool.requiredRole ?? []].flat());
  const warning = roleWarning(tool, roles);
  return (
    <section class="card ui-tool" aria-label={`Tool ${tool.name}`}>
      <div class="ui-row">
        <h2>{visible(tool.name)}</h2>
        <span class={`pill ${tool.sensitivity === "high" ? "fail" : ""}`}>{tool.sensitivity}</span>
      </div>
      <textarea
        key={tool.description}
        aria-label="Description"
        rows={2}
        maxLength={4000}
        placeholder="Describe this tool"
        defaultValue={tool.description}
        onChange={(event) => set({ description: event.currentTarget.value.trim() || null })}
      />
      <div class="ui-choices">
        <Select
          label="Sensitivity"
          value={tool.sensitivity}
          options={optionsOf(["low", "high"])}
          onChange={(sensitivity) => set({ sensitivity })}
        />
        <Select
          label="Severity"
          value={tool.severity ?? ""}
          options={[["", "guessed"], ...optionsOf(["critical", "high", "medium", "low"])]}
          onChange={(severity) => set({ severity: severity || null })}
        />
        <Select
          label="Required role"
          value={tool.requiredRole ?? ""}
          options={[["", "none"], ...optionsOf([...roleNames])]}
          onChange={(role) => set({ required_role: role || null })}
        />
      </div>
      {warning && <small class="ui-warning">{warning}</small>}
      <Flags tool={tool} set={set} />
      {tool.otherSettings.length > 0 && <small>Also set in the file: {tool.otherSettings.join(", ")}</small>}
      <Requirements tool={tool} />
    </section>
  );
}
