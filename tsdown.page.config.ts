// The app inside report.html. It is built before the rest, which imports it as text.
import { defineConfig } from "tsdown";
import { pageAsText } from "./scripts/page-as-text.js";

export default defineConfig({
  entry: { page: "packages/report/src/html/page/main.tsx" },
  outDir: "packages/report/src/html/generated",
  tsconfig: "tsconfig.page.json",
  platform: "browser",
  target: "es2022",
  format: "iife",
  minify: true,
  dts: false,
  clean: false,
  checks: { pluginTimings: false },
  deps: { alwaysBundle: [/./], onlyBundle: false },
  plugins: [pageAsText("packages/report/src/html/page/styles")],
});
