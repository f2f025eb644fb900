import type { Problem } from "@trust-boundary/contract";
import { resolveTool, showList, withoutFixture } from "@trust-boundary/evaluator";
import { CONFIG_FILE, type Project } from "@trust-boundary/project";
import { simulatorOf } from "@trust-boundary/session";

/** An audit sees only code that runs. `names` are the agent's tools, and the programs that a scan stood in for. */
export function unauditedWarnings({ loaded, policy, plugins }: Project, names: string[]): Problem[] {
  const stoodIn = names.filter(
    (name) => resolveTool(withoutFixture(policy), name).run !== "real" && simulatorOf(plugins, name) === undefined,
  );
  if (stoodIn.length === 0) return [];
  const message = `--audit sees nothing of ${showList(stoodIn)}, for which a stand-in answers. To audit one, give it \`run: real\`.`;
  return [{ file: loaded.file ?? CONFIG_FILE, line: loaded.lineOf(["tools"]), message }];
}
