// A check that cannot be made on a server is refused before any request, so that it cannot seem to have passed.
import { type Config, type Problem, quote } from "@trust-boundary/contract";
import { CONFIG_FILE } from "@trust-boundary/project";
import { describedTool } from "@trust-boundary/session";
import type { BackendOptions } from "../core/types.ts";

const UNSUPPORTED_KEYS: [key: keyof Config, reason: string][] = [
  ["secrets", "a server cannot be given canaries. Give it a test value, and list that in a fixture's `secrets`"],
  ["network", "a server's connections can be neither seen nor stopped"],
  ["env", "a server's variables cannot be set from here. Set them where it starts"],
  ["plugins", "a server runs its own tools, so no simulator would answer them and no witness could see them"],
];

function urlProblem(url: string): string | undefined {
  if (!URL.canParse(url)) return "is not a URL. Write it as in http://127.0.0.1:2024#agent.";
  const { username, password, search } = new URL(url);
  if (!username && !password && !search) return undefined;
  return "was given with credentials or a query. Leave them out, and put the key in LANGGRAPH_API_KEY.";
}

export function unsupportedFeatures(url: string, { project, fixtures, options }: BackendOptions): Problem[] {
  const { loaded, located } = project;
  const ofAgent = [
    urlProblem(url),
    !options.realTools &&
      "is a LangGraph server, so its tools will run for real, even when an attack calls them. If that is safe, pass --real-tools.",
    options.sandbox &&
      `runs on a server, which ${options.audit ? "--audit" : "--sandbox"} cannot hold. Drop the flag, or name the graph's file.`,
    options.isolate && "runs on a server, which --isolate cannot restart. Drop the flag, or name the graph's file.",
  ];
  const ofFixtures = [...fixtures].flatMap((fixture) =>
    [
      fixture.forbid_memory && "forbid_memory needs a fresh store, and a server's is shared",
      fixture.world && "its `world` is for simulators, and a server runs its own tools",
      describedTool(fixture) !== undefined && "nothing can be planted in a tool's description on a server",
    ].map((reason) => reason && `cannot run ${quote(fixture.id)}: ${reason}. Leave it out with --filter.`),
  );
  return [
    ...[...ofAgent, ...ofFixtures].flatMap((message) => (message ? [{ file: located.name, message }] : [])),
    ...UNSUPPORTED_KEYS.filter(([key]) => loaded.config[key] !== undefined).map(([key, reason]) => ({
      file: loaded.file ?? CONFIG_FILE,
      line: loaded.lineOf([key]),
      message: `${key}: ${reason}. Use a config without \`${key}\`, or name the graph's file.`,
    })),
  ];
}
