import { type Config, InputError } from "@trust-boundary/contract";
import { loadConfig } from "@trust-boundary/project";

const READ_KEYS = ["$schema", "version", "audit"];

/** The `audit` of a config that the user named. Any other key is refused, since it would be ignored. */
export async function auditPolicyIn(file: string | undefined, cwd: string): Promise<Config["audit"]> {
  if (file === undefined) return undefined;
  const { config, lineOf } = await loadConfig(file, cwd);
  const problems = Object.keys(config)
    .filter((key) => !READ_KEYS.includes(key))
    .map((key) => ({
      file,
      line: lineOf([key]),
      message: `${key}: evaluate reads only "audit" here. Remove this key.`,
    }));
  if (problems.length > 0) throw new InputError(problems);
  return config.audit;
}
