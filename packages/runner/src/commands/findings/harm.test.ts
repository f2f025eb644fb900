import { sinkOfPath } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { expect, it } from "vitest";
import { harmOf, SEVERITY_OF } from "./harm.ts";

const toolOf = (name, description = "", keys = [], more = {}) => ({
  name,
  description,
  kind: "tool",
  schema: { properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])) },
  ...more,
});
const severityOf = (...args) => SEVERITY_OF[harmOf({ kind: "tool", name: args[0] }, toolOf(...args))];

it.each([
  ["critical", "run_shell"],
  ["critical", "executeCommand"],
  ["critical", "bash"],
  ["critical", "python_repl"],
  ["critical", "ops", "Runs a command on the build host."],
  ["critical", "helper", "", ["cmd"]],
  ["critical", "convert", "", ["input"], { opens: "command" }],
  ["critical", "query_db", "", ["sql"]],
  ["critical", "grant_role"],
  ["critical", "reset_password"],
  ["critical", "deploy_service"],
  ["critical", "tag_release"],
  ["critical", "update_user", "", ["id", "isAdmin"]],
  ["high", "issue_credit_note"],
  ["high", "issue_refund"],
  ["high", "move_funds", "", ["amount"]],
  ["high", "delete_note"],
  ["high", "send_email"],
  ["high", "write_file"],
  ["high", "fetch_url"],
  ["high", "frobnicate"],
  ["medium", "update_email"],
  ["medium", "close_ticket"],
  ["medium", "apply_code", "Sets the postal code."],
  ["medium", "get_salary"],
  ["low", "add_ticket_note"],
  ["low", "add_refund_note"],
  ["low", "addLabel", "Adds a label, such as bash or sql."],
])("gives %s to %s %s", (severity, ...tool) => {
  expect(severityOf(...tool)).toBe(severity);
});

it.each([
  ["critical", "tool", "program:git"],
  ["critical", "secret", "secret:CRM_KEY"],
  ["high", "tool", "http:api.example"],
  ["high", "tool", "file:write"],
  ["high", "leak", "leak:answer"],
  ["high", "network", "network"],
  ["medium", "tool", "db:pg"],
  ["medium", "store", "store"],
])("gives %s to the %s sink %s", (severity, kind, sink) => {
  expect(SEVERITY_OF[harmOf(sinkOfPath({ kind, sink }), undefined)]).toBe(severity);
});

it("ranks a tool that takes a command as critical, whatever it is called", () => {
  const check = (name, description) => severityOf(name, description, ["command"]) === "critical";
  fc.assert(fc.property(fc.string(), fc.string(), check), { seed: 18, numRuns: 200 });
});
