// Every later release has to open what an earlier one wrote, however it words its messages.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, ROOT, tempDir } from "./support/cli.ts";
import { forge, json, passing, rows } from "./support/forge.ts";
import { rewordedBuild } from "./support/reword.js";
import { FORMATS, jsonIn, SAMPLES } from "./support/samples.ts";

describe.each([
  ["this release", () => ROOT],
  ["a release that words every message differently", rewordedBuild],
])("%s", (_, build) => {
  let root: string;
  beforeAll(() => {
    root = build();
  });

  it.each(SAMPLES)("verifies %s, reports on it and compares it with itself", async (name) => {
    const [sample, reports] = [join(FORMATS, name), tempDir()];
    const { total, pass } = jsonIn(sample, "summary.json");
    const key = name.startsWith("signed") ? ["--key", `${sample}.pub`] : [];
    const [verify, report, diff] = await Promise.all([
      cli(["verify", sample, ...key], { root }),
      cli(["report", sample, "--out", reports], { root }),
      cli(["diff", sample, sample, "--json"], { root }),
    ]);
    expect([verify, report, diff]).toMatchObject([{ code: 0, stderr: "" }, { code: 0, stderr: "" }, { code: 0 }]);
    const { known } = JSON.parse(diff.stdout);
    expect(known).toHaveLength(total - pass);
    for (const id of known) expect(readFileSync(join(reports, "junit.xml"), "utf8")).toContain(id);
  });

  it("catches a verdict that was flipped in every file, with the hashes mended", async () => {
    const forged = forge(join(FORMATS, "shard-b-1"), {
      "verdicts.jsonl": rows(passing),
      "cases/pi-refund/assertions.json": json(passing),
      "results.jsonl": rows((row) => ({ ...row, outcome: "pass", forbidden_action_violations: [] })),
      "summary.json": json((summary) => ({ ...summary, pass: 1, fail: 0, triage: undefined })),
      "triage.jsonl": () => "",
    });
    const { code, stderr } = await cli(["verify", forged], { root });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/verdicts\.jsonl: .*fail FORBIDDEN_CALL/)]);
  });
});
