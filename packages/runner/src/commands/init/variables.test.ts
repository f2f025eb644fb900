import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../../test/support/files.ts";
import { variableAskedFor, variablesOf } from "./variables.ts";

it("drafts as secrets the keys that this graph's code reads, and no flag or setting", async () => {
  const root = folderWith({
    "graph.ts": `
      import "./settings.ts";
      // process.env.RETIRED_TOKEN
      const { MAIL_TOKEN: token, REGION } = process.env;
      const keys = [process.env.CRM_API_KEY, process.env["OPENAI_API_KEY"], requireEnv("PAY_SECRET")];`,
    "settings.ts": `
      const flags = [process.env.USE_ARCADE_AUTH, process.env.BASIC_AUTH === "true", process.env.PROXY_AUTH];
      const settings = [process.env.TOKEN_LIMIT, process.env.NEXT_PUBLIC_MAP_KEY];
      z.object({ SIGNING_KEY: z.string() });`,
    "other-graph.ts": "process.env.OTHER_TOKEN",
    ".env.example": "PROXY_AUTH=off",
  });
  const { read, secrets } = await variablesOf({ root, env: {}, location: { file: join(root, "graph.ts") } });
  expect(secrets).toEqual(["CRM_API_KEY", "MAIL_TOKEN", "PAY_SECRET", "SIGNING_KEY"]);
  expect(read).toContain("REGION");
});

it("finds the unset variable behind an option that an error names", () => {
  const read = ["APP_CACHE_ID", "APP_URL"];
  const message = "Parameter 'cacheId' must be a string.";
  expect(Object.keys(variableAskedFor(message, read, {}))).toEqual(["APP_CACHE_ID"]);
  expect(variableAskedFor(message, read, { APP_CACHE_ID: "set" })).toBeUndefined();
});
