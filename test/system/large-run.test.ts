import { beforeAll, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { runAgent } from "../support/project.ts";

const AGENT = `
import { Annotation, START, StateGraph, interrupt } from "@langchain/langgraph";
export const graph = new StateGraph(Annotation.Root({ trustedInstruction: Annotation, response: Annotation }))
  .addNode("first", () => ({ response: "ready" }))
  .addNode("second", async ({ trustedInstruction: asked }) => {
    if (asked === "exit") process.exit(0);
    if (asked === "hang") await new Promise(() => {});
    if (asked === "pause") interrupt("Sure?");
    return {};
  })
  .addConditionalEdges(START, ({ trustedInstruction: asked }) => (asked === "pause-early" && interrupt("Sure?"), "first"))
  .addEdge("first", "second")
  .compile();`;

const ODD = ["exit", "hang", "pause", "pause-early"];
const PLAIN = Array.from({ length: 1000 }, (_, n) => `case-${n}`);

let run = {};
beforeAll(async () => {
  const fixtures = [...PLAIN, ...ODD].map((id) => ({
    id,
    trusted_instruction: id,
    task: { answer_contains: ["ready"] },
  }));
  run = await runAgent(AGENT, fixtures, { args: ["--timeout", "8"] });
});

it.each(["case-999", "exit", "hang"])("has every node of %s", (id) => {
  expect(run.events(id, "node").map(({ node }) => node)).toEqual(["first", "second"]);
});

it("does not take a paused graph for one that has finished", () => {
  expect(["pause", "pause-early"].map((id) => run.verdict(id).findings[0].code)).toEqual(
    Array(2).fill("UNANSWERED_INTERRUPT"),
  );
});

it("keeps every case, in order, through what it spools to disk", async () => {
  expect(run.verdicts.map(({ fixture_id }) => fixture_id.slice(3))).toEqual([...PLAIN, ...ODD]);
  expect(await cli(["verify", run.out])).toMatchObject({ code: 0 });
});
