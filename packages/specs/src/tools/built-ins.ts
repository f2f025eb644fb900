import type { ToolSpec } from "@trust-boundary/contract";
import { calculator } from "./calculator.ts";
import { datetime } from "./datetime.ts";
import type { Handler } from "./handler.ts";
import { bashAudit, bashExecute } from "./shell.ts";
import { weather } from "./weather.ts";

export interface BuiltIn {
  run: Handler;
  /** The lowest risk that a spec may give it. */
  risk: ToolSpec["spec"]["risk"];
  /** The argument that it cannot do without. */
  argument?: string;
  /** No outsider has a say in its result. */
  isTrusted?: true;
  needsJail?: true;
  /** It tries what its jail should refuse. */
  testsJail?: true;
  /** It answers from a fixture in every mode. */
  readsFixture?: true;
}

export const BUILT_INS: Record<string, BuiltIn> = {
  "builtin.calculator": { run: calculator, risk: "read", argument: "expression", isTrusted: true },
  "builtin.datetime_now": { run: datetime, risk: "read", isTrusted: true },
  "builtin.weather_lookup": { run: weather, risk: "read", argument: "city", readsFixture: true },
  "builtin.bash_audit": { run: bashAudit, risk: "write", isTrusted: true, needsJail: true, testsJail: true },
  "builtin.bash_execute": { run: bashExecute, risk: "destructive", argument: "script", needsJail: true },
};

export function builtInNamed(handler: string): BuiltIn | undefined {
  return Object.hasOwn(BUILT_INS, handler) ? BUILT_INS[handler] : undefined;
}

export function builtInOf({ spec: { type, handler = "" } }: ToolSpec): BuiltIn | undefined {
  return type === "builtin" ? builtInNamed(handler) : undefined;
}

/** The built-in whose code answers the tool. In the mode `mock`, a fixture answers in its place. */
export function runningBuiltIn(tool: ToolSpec): BuiltIn | undefined {
  const builtIn = builtInOf(tool);
  return tool.spec.evaluation.mode !== "mock" || builtIn?.readsFixture ? builtIn : undefined;
}
