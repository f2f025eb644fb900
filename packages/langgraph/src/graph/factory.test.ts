import { expect, it } from "vitest";
import { factoryOf } from "./factory.ts";

const MODEL = { isModel: true };

function call(source, context = {}) {
  const factory = factoryOf(new Function(`return ${source}`)(), "build", context, () => MODEL);
  return factory.call({ configurable: { ...context, thread_id: "t" }, context });
}

it.each([
  ["(config) => config.configurable.thread_id", {}, "t"],
  ["({ configurable }) => configurable.role", { role: "admin" }, "admin"],
  ["(...args) => args[0].configurable.thread_id", {}, "t"],
  ["(tenantId, llm) => [tenantId, llm]", {}, ["sample", MODEL]],
  ["(role, limit = 5) => [role, limit]", { role: "admin" }, ["admin", 5]],
  ["({ userId, strict = true }) => [userId, strict]", { userId: "u" }, ["u", true]],
  ["(options) => [options.orgId, options.model]", {}, ["sample", MODEL]],
  ["(options) => [options?.model, options?.tools ?? []]", {}, [undefined, []]],
  ["({ model }) => (false ? new ChatOpenAI({ model }) : model)", {}, undefined],
])("calls %s, in the context %j", async (source, context, expected) => {
  expect(await call(source, context)).toEqual(expected);
});

it.each(["({ model, tools }) => 1", "(db) => db.users.find()"])("says how to give %s what it needs", async (source) => {
  await expect(call(source)).rejects.toThrow("export const graph = () => build(");
});
