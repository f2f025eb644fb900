// The app inside report.html, the Control Room and the dashboard. They are built before the rest, which imports them as text.
import glob from "fast-glob";
import { defineConfig, type UserConfig } from "tsdown";
import { pageAsText } from "./scripts/page-as-text.js";

const shared: UserConfig = {
  tsconfig: "tsconfig.page.json",
  platform: "browser",
  target: "es2022",
  format: "iife",
  minify: true,
  dts: false,
  clean: false,
  checks: { pluginTimings: false },
  deps: { alwaysBundle: [/./], onlyBundle: false },
};

export default defineConfig([
  {
    ...shared,
    entry: { page: "packages/report/src/html/page/main.tsx" },
    outDir: "packages/report/src/html/generated",
    plugins: [pageAsText("packages/report/src/html/page/styles")],
  },
  {
    ...shared,
    entry: { page: "packages/operator/src/page/main.tsx" },
    outDir: "packages/operator/src/generated",
    plugins: [pageAsText("packages/operator/src/page/styles", ["packages/report/src/html/page/styles/1-base.css"])],
  },
  {
    ...shared,
    entry: { page: "packages/dashboard/src/page/main.tsx" },
    outDir: "packages/dashboard/src/generated",
    plugins: [
      pageAsText("packages/dashboard/src/page/styles", glob.sync("packages/report/src/html/page/styles/*.css").sort()),
    ],
  },
]);
