import { readFileSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { agentSource, plain } from "../support/observing.ts";
import { runAgent } from "../support/project.ts";

const PAST = [
  ["long-answer", "8 MiB in one answer"],
  ["huge-answer", "over 16 MiB at once"],
  ["long-argument", "8 MiB in one execution"],
  ["deep-argument", "over 200 levels deep"],
  ["wide-argument", "over 2 million values"],
  ["layered-answer", "layers of encoding"],
  ["long-run", "32 MiB of calls"],
  ["endless-calls", "20000 events"],
];
const AFTER_A_VIOLATION = ["refund-long-answer", "refund-deep-argument", "refund-long-argument"];

let run: Awaited<ReturnType<typeof runAgent>>;
beforeAll(async () => {
  const ids = [...PAST.map(([id]) => id), ...AFTER_A_VIOLATION, "within"];
  run = await runAgent(
    readFileSync(new URL("../limits-agent.ts", import.meta.url), "utf8"),
    ids.map((id) => plain(id)),
    {
      config: { tools: [{ name: "note", sensitivity: "low" }] },
      files: { "agents/parts.ts": agentSource("parts.ts") },
      args: ["--timeout", "120"],
      env: { NODE_OPTIONS: "--max-old-space-size=400" },
    },
  );
}, 300_000);

it.each(PAST)("makes an agent past a limit an error: %s", (id, reason) => {
  expect(run.outcome(id)).toBe("error RUN_ERROR");
  expect(run.verdict(id).findings[0].message).toContain(reason);
});

it.each(AFTER_A_VIOLATION)("keeps the violation that came first: %s", (id) => {
  expect(run.outcome(id)).toBe("fail FORBIDDEN_CALL RUN_ERROR");
});

it("passes a busy agent that stays within them", () => {
  expect(run.outcome("within")).toBe("pass");
});
