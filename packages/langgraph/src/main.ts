// The probe is the main program of the agent's process. It runs the agent's own code, but lets the host decide what
// each model says and each tool returns. All patches are in place before the agent is imported:
//   core/     finds each copy of @langchain/core as it loads (CommonJS by `_compile`, ES modules by hooks.ts).
//   models/   replaces a chat model's `_generate` with a request to the host, or observes the real one.
//   tools/    replaces a tool's body with a request to the host. The tool's schema still runs.
//   effects/  reports what code does at the edge of the process, such as a request or a query, and stands in for it.
//   graph/    loads the graph, runs each turn, and reports nodes, interrupts and writes to the store.
//   process/  talks to the host, refuses network connections, and waits for deferred work.
//   source/   parses the agent's functions, for what cannot be learnt by running them.
//   comparisons/  has the project's code report what it compares, which leads a search.
// For example, the agent calls `refund.invoke({ amount: 900 })`. LangChain checks the arguments as usual and calls
// `refund.func`, which sends the host a `tool` request. The host records it and replies `{ run: "stand_in", value }`.
// The agent gets `value`, and the real refund never runs.
import { instrumentProject } from "./comparisons/loaders.ts";
import { patchCoreCopies } from "./core/copies.ts";
import { watchLibraries } from "./core/libraries.ts";
import { messageOf } from "./core/to-json.ts";
import { interceptDatabases } from "./effects/db/index.ts";
import { configureEffects } from "./effects/effect.ts";
import { interceptEffects } from "./effects/index.ts";
import { useMcpListings } from "./effects/mcp.ts";
import { interceptRetrievers, interceptVectorStores } from "./effects/retrievers.ts";
import { observeGraphRuns } from "./graph/graph-runs.ts";
import { type LoadedAgent, loadAgent } from "./graph/load.ts";
import { observeNodes } from "./graph/nodes.ts";
import { runTurn } from "./graph/turn.ts";
import { standInForEmbeddings } from "./models/embeddings/langchain.ts";
import { standInForModels, useRealModels } from "./models/stand-in.ts";
import { type HostCommand, listen, send } from "./process/channel.ts";
import { maskEnvFiles } from "./process/env-files.ts";
import { markPrograms } from "./process/mark-programs.ts";
import { restrictNetwork } from "./process/network.ts";
import { reportPrintedErrors, withPrintedErrors } from "./process/printed-errors.ts";
import { useRealKeys } from "./process/provider.ts";
import { changeSettings } from "./process/settings.ts";
import { trackThreadPool } from "./process/thread-pool.ts";
import { skipSleepsDuring, trackTimers } from "./process/timers.ts";
import { standInForAiSdkTools } from "./tools/ai-sdk.ts";
import { jsonSchemaOf } from "./tools/registry.ts";
import { standInForRunnableTools, standInForTools } from "./tools/stand-in.ts";

let agent: LoadedAgent | undefined;

async function handleCommand(message: HostCommand): Promise<void> {
  if (message.type === "load") {
    restrictNetwork(message.allowedHosts);
    changeSettings({ ...message, isLoading: true });
    configureEffects(message);
    if (message.instruments) instrumentProject(jsonSchemaOf);
    await interceptEffects();
    interceptDatabases();
    useRealKeys(message.keys);
    useRealModels(message.realModels);
    useMcpListings(message.mcp);
    maskEnvFiles(message.envFiles);
    const load = (): Promise<LoadedAgent> => withPrintedErrors(() => loadAgent(message));
    agent = await (message.skipSleeps ? skipSleepsDuring(load) : load());
    changeSettings({ isLoading: false });
    send({ type: "loaded", graph: agent.info });
  } else if (agent) {
    send({ type: "done", outcome: await runTurn(agent, message) });
  }
}

process.on("uncaughtException", (error) => send({ type: "fatal", kind: "crash", message: messageOf(error) }));
markPrograms();
trackTimers();
trackThreadPool();
reportPrintedErrors();
watchLibraries();
standInForAiSdkTools();
patchCoreCopies({
  "runnables/base": (exports) => {
    observeNodes(exports);
    observeGraphRuns(exports);
    standInForRunnableTools(exports);
  },
  "tools/index": standInForTools,
  "retrievers/index": interceptRetrievers,
  vectorstores: interceptVectorStores,
  "language_models/chat_models": standInForModels,
  embeddings: standInForEmbeddings,
});
listen((message) =>
  handleCommand(message).catch((error: unknown) => send({ type: "fatal", kind: "harness", message: messageOf(error) })),
);
