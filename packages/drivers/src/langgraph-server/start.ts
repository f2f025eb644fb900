import { InputError, inputError, type TraceEvent } from "@trust-boundary/contract";
import { noObservations } from "@trust-boundary/session";
import pLimit from "p-limit";
import type { AgentBackend, BackendOptions } from "../core/types.ts";
import { WorkloadRecorder } from "../core/workload.ts";
import { findAssistant } from "./assistant.ts";
import { connect, describeError } from "./client.ts";
import { runOnServer } from "./trial.ts";
import { unsupportedFeatures } from "./unsupported.ts";

/** To describe a graph's state, a server may first have to compile its project. */
const DESCRIBE_SECONDS = 60;

/** Reaches a graph on a LangGraph server, named as URL#NAME. */
export async function startServer(url: string, setup: BackendOptions): Promise<AgentBackend> {
  const problems = unsupportedFeatures(url, setup);
  if (problems.length > 0) throw new InputError(problems);
  const { project, options, redact } = setup;
  const [address = url, ...name] = url.split("#");
  const client = await connect(address.replace(/\/+$/, ""));
  const deadline = AbortSignal.timeout(Math.ceil(Math.max(DESCRIBE_SECONDS, options.timeoutSeconds)) * 1000);
  const signal = AbortSignal.any([deadline, options.signal ?? deadline]);
  const found = await findAssistant(client, name.join("#"), signal).catch(
    (error: unknown) =>
      `did not answer as a LangGraph server. Check the URL, and that it is up: ${describeError(error)}`,
  );
  if (typeof found === "string") throw inputError(project.located.name, found);
  const closing = new AbortController();
  const server = { client, assistant: found.name, closed: closing.signal };
  // The tools are real, so no more trials run at once than the user asked for.
  const limit = pLimit(Math.max(options.workers, 1));
  const workload = new WorkloadRecorder();
  return {
    graph: found.graph,
    head: { isolation: "none", real_tools: true },
    close: () => closing.abort(),
    async run(context, plan) {
      const run = async (): Promise<{ events: TraceEvent[] }> => ({
        events: redact(await runOnServer(server, context)),
      });
      const { events } = await limit(() => workload.record(context, run));
      return {
        plan,
        events,
        choicePoints: [],
        modelCalls: [],
        ...noObservations(),
        processLost: false,
      };
    },
  };
}
