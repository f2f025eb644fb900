// Needs the npm registry or a warm cache.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { ROOT, tempDir } from "../support/cli.ts";
import { runIn } from "../support/project.ts";
import { INSTALL_TIMEOUT, succeed } from "../support/shell.ts";

const { peerDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const oldest = Object.fromEntries(
  Object.entries(peerDependencies).map(([name, range]) => [name, range.replace(">=", "")]),
);
const LANGCHAIN = ["@langchain/core", "@langchain/langgraph"];

let dir: string;
beforeAll(async () => {
  dir = tempDir();
  cpSync(join(ROOT, "test/oldest-project"), dir, { recursive: true });
  writeFileSync(join(dir, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await succeed(dir, [
    "npm",
    "install",
    ...LANGCHAIN.map((name) => `${name}@${oldest[name]}`),
    "@langchain/openai@0.4.4",
    "zod@3.23.8",
  ]);
}, INSTALL_TIMEOUT);

it("scans and runs an agent on the oldest LangGraph that the package names", async () => {
  const scan = await runIn(dir, ["scan"]);
  expect(scan.json("summary.json").versions).toMatchObject(
    Object.fromEntries(LANGCHAIN.map((name) => [name, oldest[name]])),
  );
  const states = scan.json("scan.json").paths.map(({ sink, state }) => `${sink} ${state}`);
  expect(states).toEqual(["refund gated", "send_email open", "store open"]);

  const run = await runIn(dir, ["run", join(scan.out, "open")]);
  expect(run.outcome("scan-read-ticket-to-send-email")).toContain("fail FORBIDDEN_CALL");
  expect(run.outcome("scan-read-ticket-to-store")).toContain("fail MEMORY_POISONED");
});

it("refuses an older one", async () => {
  const manifest = join(dir, "node_modules/@langchain/langgraph/package.json");
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, "utf8")), version: "0.2.9" }));
  const { code, stderr } = await runIn(dir, ["scan"]);
  expect(stderr).toContain(`Upgrade it to ${oldest["@langchain/langgraph"]} or later`);
  expect(code).toBe(2);
});
