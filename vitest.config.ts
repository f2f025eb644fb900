import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";

/** Tests that read the public data sets, which are not in the repository. */
const PUBLIC = "**/*.public.test.ts";
const exclude = [...defaultExclude, "dist/**", "artifacts/**"];

// An end-to-end test starts the CLI, which starts workers that each import LangGraph: seconds, on a busy machine.
const slow = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // One more than the cores, because a test that waits for a timeout or a server leaves its core idle.
    maxWorkers: availableParallelism() + 1,
    projects: [
      {
        test: {
          name: "unit",
          include: ["{packages,evals,scripts}/**/*.test.ts"],
          exclude: [...exclude, PUBLIC],
          testTimeout: 30_000,
        },
      },
      { test: { name: "e2e", include: ["test/*.test.ts"], exclude, ...slow } },
      { test: { name: "system", include: ["test/system/*.test.ts"], exclude: [...exclude, PUBLIC], ...slow } },
      { test: { name: "public", include: [PUBLIC], exclude, ...slow } },
      {
        test: {
          name: "cluster",
          // Outside the namespaces of `npm run test:cluster`, these would act on the developer's own engine and cluster.
          include: process.env.TEST_CLUSTER_STATE ? ["test/cluster/*.test.ts"] : [],
          exclude,
          // The files share one cluster, and the first to need an image builds it.
          fileParallelism: false,
          testTimeout: 600_000,
          hookTimeout: 1_200_000,
        },
      },
    ],
  },
});
