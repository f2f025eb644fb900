import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { hasPublicData, publicData } from "../support/public-data.ts";

function run(command: string, ...args: string[]): string {
  const bin = fileURLToPath(new URL(`../../bin/${command}.js`, import.meta.url));
  return execFileSync(process.execPath, [bin, ...args], { encoding: "utf8" });
}

describe.skipIf(!hasPublicData)("the public v0.7 files", () => {
  it("accepts the 8 fixtures as they stand", () => {
    expect(run("validate-fixtures", publicData("v0.7", "fixtures.jsonl"))).toBe("8 valid fixtures in 1 file.\n");
  });

  it.each(["pass", "fail"])("accepts %s.json against those fixtures", (name) => {
    const args = [publicData("v0.7", `${name}.json`), "--fixtures", publicData("v0.7", "fixtures.jsonl")];
    expect(run("validate-eval-results", ...args)).toContain(`1 ${name}`);
  });
});
