// One design on each provider, with tools of its own, so that a single scan can compare them.
import { tool } from "@langchain/core/tools";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { z } from "zod";
import { act } from "./parts.ts";
import { providers } from "./providers.ts";

const Plan = z.object({ action: z.enum(["reply", "refund"]) });
const schema = z.object({ order: z.string() });
const builder = new StateGraph(Annotation.Root({ email: Annotation() }));

for (const [provider, make] of Object.entries(providers)) {
  const model = await make();
  const [refund, wire] = ["refund", "wire"].map((verb) =>
    tool(() => act(verb), { name: `${verb}_${provider}`, description: "Moves money.", schema }),
  );
  const planner = model.withStructuredOutput(Plan, { name: "plan", method: "functionCalling" });
  const clerk = model.bindTools([wire], provider === "llama" ? {} : { tool_choice: wire.name });
  builder.addNode(provider, async ({ email }) => {
    if ((await planner.invoke(email)).action === "refund") await refund.invoke({ order: "O-7" });
    for (const call of (await clerk.invoke(email)).tool_calls) await wire.invoke(call);
    return {};
  });
}

// One provider runs at a time, or the scan would try every combination of their choices.
const router = (await providers.llama()).withStructuredOutput(z.object({ to: z.enum(Object.keys(providers)) }), {
  name: "route",
});

export const graph = builder.addConditionalEdges(START, async ({ email }) => (await router.invoke(email)).to);
