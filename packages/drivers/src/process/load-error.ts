import { relative, sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type GraphLocation, InputError } from "@trust-boundary/contract";
import type { AgentOptions } from "../core/types.ts";

const SANDBOX_HINT = " Under --sandbox it sees only its own package and those installed, without .env files or keys.";

export interface LoadAdvice {
  text: string;
  /** The variables with which the graph was seen to load. */
  variables?: Record<string, string>;
}

/** The graph's module threw, exited or hung while it was imported. */
export class LoadError extends InputError {
  /** What the agent's process said. */
  readonly reason: string;
  /** It is not worth loading the graph again after a timeout. */
  readonly mayNeedVariables: boolean;
  readonly location: GraphLocation;
  readonly variables: LoadAdvice["variables"];

  constructor(
    { kind, message: said }: { kind: string; message: string },
    location: GraphLocation,
    { cwd, sandbox }: AgentOptions,
    advice?: LoadAdvice,
  ) {
    // Opening a real host is no way to get a test to load, so the key that would do it is not named.
    const reason = stripVTControlCharacters(said).replaceAll("(not in network.allow)", "(a test opens no connection)");
    const file = relative(cwd, location.file).replaceAll(sep, "/");
    const hint = sandbox && !advice?.variables ? SANDBOX_HINT : "";
    super([
      {
        file,
        message: `The graph did not load: ${reason}${hint}${advice ? ` ${advice.text}` : ""}`.replace(/\s*\n\s*/g, " "),
      },
    ]);
    this.reason = reason;
    this.mayNeedVariables = kind !== "timeout" && kind !== "limit";
    this.location = location;
    this.variables = advice?.variables;
  }
}
