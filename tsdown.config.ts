import { defineConfig } from "tsdown";

const shared = { platform: "node", target: "node20", fixedExtension: false, clean: false, logLevel: "warn" } as const;

export default defineConfig([
  {
    ...shared,
    entry: { cli: "packages/cli/src/main.ts" },
    dts: false,
    copy: [{ from: "packages/contract/src/generated/schemas", to: "dist" }],
  },
  // The agent's process loads nothing but this file.
  { ...shared, entry: { probe: "packages/langgraph/src/main.ts" }, dts: false },
  { ...shared, entry: { evaluator: "packages/evaluator/src/public.ts" }, dts: { eager: true } },
]);
