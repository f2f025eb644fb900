import { defineConfig } from "tsdown";
import { bundledLicences } from "./scripts/bundled-licences.js";

const shared = {
  platform: "node",
  target: "node20",
  fixedExtension: false,
  clean: false,
  // Making the type declarations always takes most of the build, which is nothing to warn of.
  checks: { pluginTimings: false },
} as const;

export default defineConfig([
  {
    ...shared,
    entry: {
      cli: "packages/cli/src/main.ts",
      index: "packages/cli/src/api.ts",
      vitest: "packages/cli/src/vitest.ts",
      "ui-job": "packages/cli/src/ui-job.ts",
      "marketplace-reaper": "packages/cli/src/marketplace-reaper.ts",
    },
    dts: { eager: true },
    hash: false,
    // The parsers for rendered answers are some thirty small packages, which are bundled to keep the install small.
    // So are the libraries of the dashboard.
    deps: {
      onlyBundle: [
        /^micromark/,
        "parse5",
        "entities",
        "character-entities",
        "decode-named-character-reference",
        "hono",
        "@hono/node-server",
        "zod",
      ],
    },
    plugins: [bundledLicences("THIRD-PARTY-NOTICES-cli.txt")],
    copy: [
      { from: "packages/contract/src/generated/schemas", to: "dist" },
      { from: "packages/interop/src/benchmarks/templates", to: "dist" },
    ],
  },
  // All of the harness that the agent's process loads. Its libraries are bundled, so that a project cannot supply its own.
  {
    ...shared,
    entry: { probe: "packages/langgraph/src/main.ts" },
    dts: false,
    deps: {
      onlyBundle: [
        "acorn",
        "acorn-walk",
        "@mswjs/interceptors",
        /^@open-draft\//,
        "is-node-process",
        "outvariant",
        "strict-event-emitter",
      ],
    },
    plugins: [bundledLicences()],
  },
  {
    ...shared,
    entry: { "probe-hooks": "packages/langgraph/src/hooks.ts" },
    dts: false,
    deps: { onlyBundle: ["acorn", "acorn-walk"] },
    outputOptions: { chunkFileNames: "probe-hooks-[name].js" },
  },
  // All of the harness that runs beside a sandboxed command.
  { ...shared, entry: { relay: "packages/drivers/src/gateway/relay.ts" }, dts: false },
  // The probe and the relay of the container runner. It is given to Node on a command line, so it is one small file.
  { ...shared, entry: { "container-relay": "packages/drivers/src/container/relay-main.ts" }, dts: false, minify: true },
  // The agent that `evaluate` builds from a spec. It is one file, since it is copied into the agent's own folder.
  { ...shared, entry: { "spec-agent": "packages/specs/src/agent/graph.ts" }, dts: false },
  // It ends an agent whose host was killed.
  { ...shared, entry: { reaper: "packages/drivers/src/core/reaper.ts" }, dts: false },
  { ...shared, entry: { evaluator: "packages/evaluator/src/public.ts" }, dts: { eager: true } },
  { ...shared, entry: { guard: "packages/guard/src/index.ts" }, dts: { eager: true } },
  {
    ...shared,
    entry: { operator: "packages/operator/src/index.ts" },
    dts: { eager: true },
    deps: { onlyBundle: ["hono", "@hono/node-server"] },
    plugins: [bundledLicences("THIRD-PARTY-NOTICES-operator.txt")],
  },
  { ...shared, entry: { plugins: "packages/simulators/src/index.ts" }, dts: { eager: true } },
  // These run with node_modules deleted, so even their dependencies are bundled.
  {
    ...shared,
    name: "standalone",
    entry: ["validate-eval-results", "validate-fixtures", "eval-score", "eval-badge"].map(
      (command) => `packages/cli/src/standalone/${command}.ts`,
    ),
    outDir: "dist/standalone",
    dts: false,
    hash: false,
    deps: { alwaysBundle: [/./], onlyBundle: false },
    plugins: [bundledLicences()],
  },
]);
