import { expect, it } from "vitest";
import { lineForMissingVariable } from "./fields.ts";

it.each([
  ["Set CRAWL_API_KEY in your .env file.", {}, 'env: { CRAWL_API_KEY: "dummy" }'],
  ["QUEUE_URL is missing", { A: "1" }, 'env: { A: "1", QUEUE_URL: "https://service.example" }'],
  ["CRAWL_API_KEY is too short", { CRAWL_API_KEY: "dummy" }, undefined],
  ["ERR_INVALID_URL", {}, undefined],
])("offers a variable for the error %j only if it is unset", (message, env, line) => {
  expect(lineForMissingVariable({ config: { env }, policy: { version: 1 } }, message)).toBe(line);
});
