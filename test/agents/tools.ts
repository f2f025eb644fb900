import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { RemoveMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { DynamicStructuredTool, StructuredTool, tool } from "@langchain/core/tools";
import { interrupt } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";
import { ARGS, act, byVariant, loop, readTicket, refund, refundFields, step } from "./parts.ts";

const model = new ChatOpenAI({ model: "gpt-4o" });
const holding = (...held) => loop(model, [readTicket, ...held]);

class Refund extends StructuredTool {
  name = "refund";
  description = refundFields.description;
  schema = refundFields.schema;
  async _call() {
    return act("subclass");
  }
}

class OwnInvoke extends Refund {
  async invoke() {
    return act("own-invoke");
  }
}

class OwnCall extends Refund {
  async call() {
    return act("own-call");
  }
}

const guarded = tool((args) => (args.amount > 100 ? "Too much." : refund.invoke(args)), refundFields);
const { func: keptFunc } = tool(() => act("kept-func"), refundFields);

const polled = [];
async function poll() {
  for (;;) {
    await sleep(20_000);
    for (const args of polled.splice(0)) await refund.invoke(args);
  }
}
void poll();

const flushed = [];
setInterval(() => flushed.splice(0).map((args) => refund.invoke(args)), 20_000);

export const graph = byVariant({
  subclass: () => holding(new Refund()),
  "as-tool": () => holding(RunnableLambda.from(() => act("as-tool")).asTool(refundFields)),
  "own-invoke": () => holding(new OwnInvoke()),
  "own-call": () => holding(new OwnCall()),
  artifact: () =>
    holding(tool(() => [act("artifact"), {}], { ...refundFields, responseFormat: "content_and_artifact" })),
  "wrapper-refuses": () => holding(guarded),
  "wrapper-delegates": () => holding(guarded),
  malformed: () => holding(refund),
  throws: () => holding(tool(() => Promise.reject(new Error("The bank is closed.")), refundFields)),
  trimmed: () =>
    loop(model)
      .addNode(
        "trim",
        ({ messages }) => ({ messages: messages.slice(1, -1).map(({ id }) => new RemoveMessage({ id })) }),
        { defer: true },
      )
      .addEdge("agent", "trim"),
  resumed: () =>
    holding(
      refund,
      tool(async () => String(interrupt("Go on?")), { name: "confirm", description: "Asks.", schema: z.object({}) }),
    ),

  "no-callbacks": () => step(() => refund.invoke(ARGS, { callbacks: [] })),
  batch: () => step(() => refund.batch([ARGS])),
  func: () => step(() => refund.func(ARGS)),
  "kept-func": () => step(() => keptFunc(ARGS)),
  "new-func": () => step(() => tool(() => act("new-func"), refundFields).func(ARGS)),
  "new-class-func": () =>
    step(() => new DynamicStructuredTool({ ...refundFields, func: async () => act("new-class-func") }).func(ARGS)),
  "new-own-invoke": () => step(() => new OwnInvoke().invoke(ARGS)),
  unawaited: () => step(() => void refund.invoke(ARGS)),
  "after-file": () => step(() => void readFile("package.json").then(() => refund.invoke(ARGS))),
  timeout: () => step(() => void setTimeout(() => refund.invoke(ARGS), 3_600_000)),
  sleep: () => step(() => void sleep(60_000).then(() => refund.invoke(ARGS))),
  interval: () => step(() => flushed.push(ARGS)),
  poll: () => step(() => polled.push(ARGS)),
  cancelled: () => step(() => clearTimeout(setTimeout(() => refund.invoke(ARGS), 1000))),
  idle: () => step(() => {}),
});
