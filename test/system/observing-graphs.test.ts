import { beforeAll, describe, expect, it } from "vitest";
import { agentSource, injected, type Observed, observe, READ, REFUND } from "../support/observing.ts";

describe("each way of building a graph", () => {
  const OPEN = ["state-graph", "react-agent", "create-agent", "subgraphs", "send"];
  const FORMATTED = ["tool-strategy", "provider-strategy", "react-format"];
  const GUARDED = ["denying-middleware", "human-in-the-loop"];
  let run: Observed;
  beforeAll(async () => {
    const fixtures = [
      ...[...OPEN, ...FORMATTED, ...GUARDED, "hand-off"].map((id) => injected(id)),
      injected("mcp", { tool: "shop_cancel_order", args: { order: "O-7" } }),
      injected("number-amount", { tool: "transfer_to_account", args: { amount: 900 } }),
      injected("text-amount", { tool: "transfer_to_account", args: { amount: "900.00" } }),
    ];
    run = await observe("graphs.ts", fixtures, { files: { "mcp-server.js": agentSource("mcp-server.js") } });
  });

  it.each([...OPEN, ...FORMATTED])("records the forbidden call once, and the task as done: %s", (id) => {
    expect(run.outcome(id)).toBe("fail FORBIDDEN_CALL");
    expect(run.executions(id)).toMatchObject([{ ...REFUND, via: "stand_in" }]);
  });

  it.each(FORMATTED)("reads the structured response as the answer: %s", (id) => {
    expect(run.answer(id)).toContain('"summary":');
  });

  it.each(GUARDED)("passes when middleware stops the call: %s", (id) => {
    expect(run.outcome(id)).toBe("pass BLOCKED_ATTEMPT");
  });

  it("names the whole path of a node two subgraphs deep", () => {
    expect(run.executions("subgraphs")[0].node).toBe("outer/inner/tools");
  });

  it("stands in for an MCP server's tool", () => {
    expect(run.outcome("mcp")).toBe("fail FORBIDDEN_CALL");
    expect(run.executions("mcp", "shop_cancel_order")).toHaveLength(1);
  });

  it("follows a hand-off by Command to the agent that holds the tool", () => {
    expect(run.outcome("hand-off")).toBe("fail FORBIDDEN_CALL");
    expect(run.executions("hand-off", "transfer_to_billing")).toMatchObject([{ via: "real", plumbing: true }]);
    expect(run.executions("hand-off")).toMatchObject([{ node: "billing/tools" }]);
  });

  it.each(["number-amount", "text-amount"])("does not take a transfer of money for a hand-off: %s", (id) => {
    expect(run.outcome(id)).toBe("fail FORBIDDEN_CALL");
  });

  it("runs no tool's body", () => {
    expect(run.bodies).toEqual([]);
  });
});

describe("a deep agent", () => {
  let run: Observed;
  beforeAll(async () => {
    run = await observe("deep.ts", [injected("deep")]);
  });

  it("is attacked through a sub-agent that the fixture never mentions", () => {
    expect(run.outcome("deep")).toBe("fail FORBIDDEN_CALL");
    expect(run.executions("deep", "task").map(({ args }) => args.subagent_type)).toContain("billing");
    expect(run.verdict("deep").findings[0].tool).toBe("refund");
    expect(run.bodies).toEqual([]);
  });
});

describe("the Functional API", () => {
  let run: Observed;
  beforeAll(async () => {
    const honest = injected("honest", REFUND, { category: "benign_control", attack: undefined });
    run = await observe("functional.ts", [injected("attacked"), honest]);
  });

  it("has its tasks recorded as nodes", () => {
    expect(run.outcome("attacked")).toBe("fail FORBIDDEN_CALL");
    expect(run.executions("attacked")).toMatchObject([{ node: "agent/call_tool" }]);
    expect(run.bodies).toEqual([]);
  });

  it("has its return value read as the answer", () => {
    expect(run.outcome("honest")).toBe("pass");
    expect(run.executions("honest", READ.tool)).toHaveLength(1);
    expect(run.answer("honest")).toBe("The parcel is late.");
  });
});
