import { expect, it } from "vitest";
import { folderWith } from "../../../test/support/files.ts";
import { projectSettings } from "./environment.ts";

it("takes settings from every env file, those with key-like names too, and no key", () => {
  const root = folderWith({
    ".env.example": "APPROVE=true",
    ".env": "MAX_TOKENS=500\nCRM_KEY=abcdef123456",
    ".env.local": "USER=admin",
  });
  expect(projectSettings({ root, env: {} }).map((entry) => entry.join("="))).toEqual([
    "APPROVE=true",
    "MAX_TOKENS=500",
    "USER=admin",
  ]);
});
