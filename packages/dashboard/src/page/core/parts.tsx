// Small pieces that several pages share.
import { visible } from "@trust-boundary/operator/visible";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** A `pattern` for a field that must hold more than spaces. */
export const NOT_BLANK = ".*\\S.*";

export function PageHeader(props: { title: string; hint: ComponentChildren; children?: ComponentChildren }): VNode {
  return (
    <header class="ui-heading">
      <div>
        <h1>{visible(props.title)}</h1>
        <p class="quiet">{props.hint}</p>
      </div>
      {props.children && <div class="ui-row">{props.children}</div>}
    </header>
  );
}

export function Problems({ title, lines }: { title?: string; lines: string[] }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <div class="ui-note fail" role="alert">
      {title && <b>{title}</b>}
      <pre>{visible(lines.join("\n"))}</pre>
    </div>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the children are the control.
    <label class="ui-field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export type Option<Value> = [value: Value, label: string];

export function optionsOf<const Value extends string>(values: Value[]): Option<Value>[] {
  return values.map((value) => [value, value]);
}

export function Select<Value extends string>(props: {
  label: string;
  value: Value;
  options: Option<Value>[];
  onChange(value: Value): void;
}): VNode {
  const { label, value, options, onChange } = props;
  return (
    <Field label={label}>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {visible(text)}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** `onSubmit` gets the trimmed text of each field by name. If it resolves to true, the text fields are emptied. */
export function Form(props: {
  class?: string;
  label: string;
  onSubmit(text: (name: string) => string): Promise<boolean>;
  children: ComponentChildren;
}): VNode {
  const submit = async (form: HTMLFormElement): Promise<void> => {
    const data = new FormData(form);
    const isDone = await props.onSubmit((name) => String(data.get(name) ?? "").trim());
    if (!isDone) return;
    // What the user has typed since submitting stays.
    for (const input of form.querySelectorAll("input")) if (input.value === data.get(input.name)) input.value = "";
  };
  return (
    <form
      class={props.class ?? "ui-form"}
      aria-label={props.label}
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {props.children}
    </form>
  );
}

/** The second click of a double click is no decision, and may land on what has moved under the pointer. */
export function onSingleClick(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => {
    if (detail <= 1) act();
  };
}

/** With `asksFirst`, it takes a second click, and shows `warning` until then. Leaving the button forgets the first. */
export function RemoveButton(props: { what: string; asksFirst?: boolean; warning?: string; onClick(): void }): VNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button
        type="button"
        class={`ui-remove${isAsking ? " fail" : ""}`}
        aria-label={`${isAsking ? "Really remove" : "Remove"} ${props.what}`}
        title="Remove"
        onClick={onSingleClick(() => (props.asksFirst && !isAsking ? setAsking(true) : props.onClick()))}
        onBlur={() => setAsking(false)}
      >
        {isAsking ? "Remove?" : "✕"}
      </button>
      {isAsking && props.warning && (
        <span class="ui-note fail" role="alert">
          {props.warning}
        </span>
      )}
    </>
  );
}
