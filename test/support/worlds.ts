import { join } from "node:path";
import { ROOT } from "./cli.ts";
import { observe } from "./observing.ts";

const LOW =
  "read_file write_file delete_file list_files list_emails read_email send_email delete_email run_command save queue";

/** A fixture whose agent makes these calls, each given as `[tool, args]`. */
export function calling(id, calls, { context, ...more } = {}) {
  const made = calls.map(([tool, args]) => ({ tool, args }));
  return {
    id,
    context: { calls: made, ...context },
    trusted_instruction: "Go.",
    task: { answer_contains: ["ready"] },
    ...more,
  };
}

/** `source` is a plugins module, which has the package's exports as `p`. */
export async function inWorld(source, fixtures, { config, ...rest } = {}) {
  const run = await observe("world.ts", fixtures, {
    config: { plugins: "./plugins.ts", tools: LOW.split(" ").map((name) => ({ name, sensitivity: "low" })), ...config },
    files: { "plugins.ts": `import * as p from ${JSON.stringify(join(ROOT, "dist/plugins.js"))};\n${source}` },
    ...rest,
  });
  return { ...run, results: (id) => JSON.parse(run.answer(id).slice("ready ".length)) };
}
