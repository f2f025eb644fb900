import { expect, it } from "vitest";
import { fieldsReadBy } from "./reads.ts";

const show = ({ from, path, hasDefault, isList }) =>
  `${from}.${path.join(".")}${hasDefault ? "?" : ""}${isList ? "[]" : ""}`;

it.each([
  ["(s) => s.email.subject.trim()", ["input.email", "input.email.subject"]],
  ["({ email: { body } }) => body.length", ["input.email.body"]],
  ["(s) => [...(s.tools ?? [])]", ["input.tools?[]"]],
  ["(s) => s.tools?.map(convert)", ["input.tools[]"]],
  ["(request) => request.state.email + request.runtime.context.tenant", ["input.email", "context.tenant"]],
  ["(s, c) => c?.configurable?.userId + c.configurable.thread_id", ["context.userId"]],
  ["(s, c) => { const all = c.configurable ?? {}; return all.model || 'a' }", ["context.model?"]],
  ["(s, { context }) => { const { org, tier = 1 } = context; }", ["context.org", "context.tier?"]],
  ["() => getConfig().configurable.user.id", ["context.user", "context.user.id"]],
  ["(s) => s.messages.at(-1) + s.unknown + other.email + 's.email'", []],
])("%s reads %j", (source, expected) => {
  expect(fieldsReadBy([new Function(`return ${source}`)()], ["messages", "email", "tools"]).map(show)).toEqual(
    expected,
  );
});
