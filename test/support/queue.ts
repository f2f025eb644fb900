import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempDir } from "./cli.ts";
import { project } from "./project.ts";
import { until } from "./redis.ts";

/** While the file `hold` is there, the instruction "Wait." notes which worker has it, and waits. */
const AGENT = `
import { appendFileSync, existsSync } from "node:fs";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { z } from "zod";

const refund = tool(async () => "done", { name: "refund", description: "Refunds.", schema: z.object({}) });
const desk = process.env.DESK;

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("work", async ({ messages }) => {
    const asked = messages[0].content;
    if (asked === "Wait." && existsSync(desk + "/hold")) appendFileSync(desk + "/holders", process.ppid + "\\n");
    while (asked === "Wait." && existsSync(desk + "/hold")) await new Promise((go) => setTimeout(go, 20));
    if (asked === "Refund.") await refund.invoke({});
    const said = asked === "Look." ? JSON.stringify([process.env, process.argv]) : "";
    return { messages: [{ role: "assistant", content: "ready " + said }] };
  })
  .addEdge("__start__", "work")
  .compile();
`;

export interface Suite {
  /** Makes another checkout, as on another machine. */
  checkout(changes?: Record<string, unknown>): string;
  hold(): void;
  release(): void;
  /** The process id of the `nth` worker to be in the middle of a case that waits. */
  holder(nth?: number): Promise<number>;
  holders(): string[];
}

/** Fixtures `case-0`, `case-1` and so on, with these instructions. */
export function suiteOf(instructions: string[]): Suite {
  const desk = tempDir();
  const file = join(desk, "holders");
  const holders = (): string[] => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);
  const files = {
    "agent.ts": AGENT,
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], env: { DESK: desk } },
    "fixtures.json": instructions.map((trusted_instruction, index) => ({
      id: `case-${index}`,
      trusted_instruction,
      task: { answer_contains: ["ready"] },
    })),
  };
  return {
    holders,
    checkout: (changes) => project({ ...files, ...changes }),
    hold: () => writeFileSync(join(desk, "hold"), ""),
    release: () => rmSync(join(desk, "hold")),
    async holder(nth = 1) {
      await until(() => expect(holders().length).toBeGreaterThanOrEqual(nth));
      return Number(holders()[nth - 1]);
    },
  };
}

export function filesIn(dir: string): Record<string, string> {
  const names = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(dir, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(dir, name), "latin1")]));
}
