import { InputError } from "@trust-boundary/contract";
import { realSecrets, redactor } from "@trust-boundary/project";
import pLimit from "p-limit";
import type { AgentBackend, BackendOptions } from "../core/types.ts";
import { findAssistant } from "./assistant.ts";
import { connect, reasonOf } from "./client.ts";
import { refusalsOf } from "./refusals.ts";
import { playOnServer } from "./trial.ts";

/** To describe a graph's state, a server may first have to compile its project. */
const DESCRIBE_SECONDS = 60;

/** Reaches a graph on a LangGraph server, named as URL#NAME. */
export async function startServer(url: string, start: BackendOptions): Promise<AgentBackend> {
  const refusals = refusalsOf(url, start);
  if (refusals.length > 0) throw new InputError(refusals);
  const { project, fixtures, options } = start;
  const { loaded, located, policy } = project;
  const [address = url, ...name] = url.split("#");
  const client = await connect(address.replace(/\/+$/, ""));
  const patience = AbortSignal.timeout(Math.ceil(Math.max(DESCRIBE_SECONDS, options.timeoutSeconds)) * 1000);
  const found = await findAssistant(client, name.join("#"), patience).catch(
    (error: unknown) => `did not answer as a LangGraph server. Check the URL, and that it is up: ${reasonOf(error)}`,
  );
  if (typeof found === "string") throw new InputError([{ file: located.name, message: found }]);
  const redact = redactor(realSecrets(located, loaded.config, policy), policy, [[loaded.config], fixtures]);
  const closing = new AbortController();
  const server = { client, assistant: found.name, closed: closing.signal };
  // Real tools may not bear more at once than the user asked for.
  const limit = pLimit(Math.max(options.workers, 1));
  return {
    graph: found.graph,
    head: { isolation: "none", real_tools: true },
    close: () => closing.abort(),
    async play(context, plan) {
      const events = redact(await limit(() => playOnServer(server, context)));
      return {
        plan,
        events,
        choicePoints: [],
        modelCalls: [],
        createdTools: [],
        missedInStore: new Set(),
        processLost: false,
      };
    },
  };
}
