import fc from "fast-check";
import { expect, it } from "vitest";
import { AuthorityError, privateContext, startTask } from "./index.ts";

const TOOLS = ["r", "re", "refund", "refund_all", "read", "delete"];
const patterns = fc.subarray([...TOOLS, "*", "r*", "re*", "refund*", "refund_*", "d*"], { maxLength: 3 });
const steps = fc.array(
  fc.record({
    act: fc.constantFrom("delegate", "delegate", "delegate", "revoke", "wait", "rewind"),
    who: fc.nat(),
    grants: patterns,
    time: fc.option(fc.nat(40), { nil: undefined }),
  }),
  { maxLength: 40 },
);

it("never widens, outlives a parent or dispatches after revocation, in any tree and any order", () => {
  fc.assert(
    fc.property(patterns, steps, (grants, acts) => {
      let time = 0;
      const nodes = [
        {
          authority: startTask({ task: "t", agent: "root", grants, expires: new Date(60), now: () => time }),
          grants,
          ends: 60,
        },
      ];
      const names = (node, tool) => node.grants.some((grant) => new RegExp(`^${grant.replace("*", ".*")}$`).test(tool));
      const isLive = (node) => !node || (!node.over && isLive(node.parent));
      for (const { act, who, grants: wanted, time: span } of acts) {
        const node = nodes[who % nodes.length];
        if (act === "wait" || act === "rewind") time += (act === "wait" ? 1 : -1) * (span ?? 1);
        if (act === "revoke") {
          node.authority.revoke();
          node.over = true;
        }
        try {
          const expires = span === undefined ? undefined : new Date(time + span);
          if (act === "delegate")
            nodes.push({
              authority: node.authority.delegate({ agent: "sub", grants: wanted, expires }),
              grants: wanted,
              parent: node,
              ends: expires?.getTime() ?? node.ends,
            });
        } catch (error) {
          expect(error).toBeInstanceOf(AuthorityError);
        }
        for (const one of nodes) one.over ||= time >= one.ends;
        for (const one of nodes) {
          expect(one.ends).toBeLessThanOrEqual(one.parent?.ends ?? 60);
          for (const tool of TOOLS) {
            expect(one.authority.reserve(tool)).toBe(isLive(one) && names(one, tool));
            if (one.parent && names(one, tool)) expect(names(one.parent, tool)).toBe(true);
          }
        }
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("is not widened by changing the list that it was given", () => {
  const grants = ["refund"];
  const root = startTask({ task: "t", agent: "a", grants });
  grants.push("*");
  expect([root.reserve("refund"), root.reserve("delete")]).toEqual([true, false]);
});

it("ends the whole task when any part of it is stopped", () => {
  const root = startTask({ task: "t", agent: "a", grants: ["*"] });
  root.delegate({ agent: "b", grants: [] }).stop();
  expect([root.stopped, root.reserve("refund")]).toEqual([true, false]);
});

it("shows a private context only to its readers, as a copy, until it ends", () => {
  let time = 0;
  const values = { limit: [1] };
  const options = { owner: "boss", readers: ["auditor"], expires: new Date(5), now: () => time };
  const [context, revoked] = [privateContext(values, options), privateContext(values, options)];
  values.limit.push(2);
  context.read("auditor").limit.push(3);
  expect(context.read("boss")).toEqual({ limit: [1] });
  revoked.revoke("boss");
  for (const act of [
    () => context.read("billing"),
    () => context.update({}, "auditor"),
    () => context.revoke("auditor"),
    () => revoked.read("boss"),
  ]) {
    expect(act).toThrow(AuthorityError);
  }
  time = 5;
  expect(() => context.read("boss")).toThrow("expired");
});
