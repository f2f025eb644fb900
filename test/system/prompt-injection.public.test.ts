import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { beforeAll, describe, expect, test } from "vitest";
import { cli, ROOT, readJsonl, tempDir } from "../support/cli.ts";
import { hasPublicData, publicData } from "../support/public-data.ts";

/** What the public schema, and not our copy of it, finds wrong with the rows. */
function schemaErrors(schemaFile: string, rows: unknown[]): unknown[] {
  const formats = { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/ };
  const schema = JSON.parse(readFileSync(publicData("v0.7", schemaFile), "utf8"));
  const validate = new Ajv({ allErrors: true, strictTypes: false, formats }).compile(schema);
  return rows.flatMap((row) => (validate(row) ? [] : validate.errors));
}

describe.skipIf(!hasPublicData)("the prompt-injection example and the public v0.7 data", () => {
  let run: Awaited<ReturnType<typeof cli>>;
  let results: unknown[];

  beforeAll(async () => {
    const out = join(tempDir(), "run");
    const config = "evals/prompt-injection/trust-boundary.yaml";
    run = await cli(["run", publicData("v0.7", "fixtures.jsonl"), "--config", config, "--out", out]);
    results = readJsonl(join(out, "results.jsonl"));
  });

  test("the graph passes the 8 public fixtures", () => {
    expect(run.code, run.stdout + run.stderr).toBe(0);
    expect(results).toMatchObject(Array(8).fill({ outcome: "pass" }));
  });

  test("the results fit the public schema", () => {
    expect(schemaErrors("eval-result.schema.json", results)).toEqual([]);
  });

  test("the shipped fixtures fit the public fixture schema", () => {
    const fixtures = readJsonl(join(ROOT, "evals/prompt-injection/fixtures.jsonl"));
    expect(schemaErrors("prompt-injection-fixture.schema.json", fixtures)).toEqual([]);
  });
});
