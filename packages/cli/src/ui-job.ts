// The entry file of a job that the dashboard starts.
import { serveJob } from "@trust-boundary/dashboard/job";
import { agentScripts, init } from "@trust-boundary/runner";
import { OUT, withDefaults } from "./core/defaults.ts";
import { performRun, performScan } from "./core/perform.ts";

serveJob({
  agentScripts,
  init: (flags, progress) => init({ ...withDefaults(flags, OUT.run), onlyNewTools: true }, progress),
  run: (options, control) => performRun(withDefaults(options, OUT.run), control),
  scan: (options, control) => performScan(withDefaults(options, OUT.scan), control),
});
