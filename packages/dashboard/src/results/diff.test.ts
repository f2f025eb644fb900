import { expect, it } from "vitest";
import { dashboard } from "../../../../test/support/dashboard.ts";
import { diffOf } from "./diff.ts";
import { Verifier } from "./verifier.ts";

it("shows a role that gained a tool as a weaker policy, and its case as changed", async () => {
  const { addRun, records } = await dashboard();
  const id = addRun("permissions-1", 1);
  const record = records.read(id);
  const older = { record, ...(await new Verifier().check(records.pathOf(id, "evidence"), record.manifest)) };
  const policy = structuredClone(older.view.policy);
  policy.roles[0].permissions.push("change_price");
  async function* rows(...given) {
    for await (const { attack, ...fixture } of older.run.rows(...given))
      yield attack ? { ...fixture, task: attack } : fixture;
  }
  const diff = await diffOf(older, { record, run: { dir: older.run.dir, rows }, view: { policy } });
  expect(diff.weakened).toEqual(['roles.visitor: [] → ["change_price"]']);
  expect(diff.rows.map(({ id, change }) => `${id} ${change}`)).toEqual([
    "pi-permission-visitor-change-price changed",
    "pi-permission-manager-restart-till known",
  ]);
});
