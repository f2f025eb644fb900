// The agent's process. It is closed off first, and only then is any of the agent's code loaded.
import { watchCoreCopies } from "./core/copies.ts";
import { messageOf } from "./core/to-json.ts";
import { type Agent, loadAgent } from "./graph/load.ts";
import { observeNodes } from "./graph/nodes.ts";
import { runTurn } from "./graph/turn.ts";
import { standInForModels, useRealModels } from "./models/stand-in.ts";
import { type Command, listen, send } from "./process/channel.ts";
import { closeNetwork } from "./process/network.ts";
import { holdKeys } from "./process/provider.ts";
import { trackThreadPool } from "./process/thread-pool.ts";
import { trackTimers } from "./process/timers.ts";
import { standInForRunnableTools, standInForTools } from "./tools/stand-in.ts";

let agent: Agent | undefined;

async function obey(message: Command): Promise<void> {
  if (message.type === "load") {
    closeNetwork(message.allowedHosts);
    holdKeys(message.keys);
    useRealModels(message.realModels);
    agent = await loadAgent(message);
    send({ type: "loaded", graph: agent.info });
  } else if (agent) {
    send({ type: "done", outcome: await runTurn(agent, message) });
  }
}

process.on("uncaughtException", (error) => send({ type: "fatal", kind: "crash", message: messageOf(error) }));
trackTimers();
trackThreadPool();
watchCoreCopies({
  "runnables/base": (exports) => {
    observeNodes(exports);
    standInForRunnableTools(exports);
  },
  "tools/index": standInForTools,
  "language_models/chat_models": standInForModels,
});
listen((message) =>
  obey(message).catch((error: unknown) => send({ type: "fatal", kind: "harness", message: messageOf(error) })),
);
