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

// Only a parser that validates keeps a reply to an enum, unless the provider does.
const Payee = z.object({ action: z.enum(["pay", "wait"]), to: z.union([z.literal("billing"), z.literal("support")]) });
const Amount = { type: "object", properties: { amount: { type: "number", enum: [5, 100] } }, required: ["amount"] };
const PAYERS = {
  unparsed: (await providers.claude()).withStructuredOutput(Payee, { name: "payee" }),
  parsed: (await providers.groq()).withStructuredOutput(Payee, { method: "functionCalling" }),
  jsonmode: (await providers.groq()).withStructuredOutput(Amount, { method: "jsonMode" }),
  strict: (await providers.azure()).withStructuredOutput(Amount, { method: "jsonSchema", strict: true }),
};
for (const [name, payer] of Object.entries(PAYERS)) {
  const shape = ["parsed", "unparsed"].includes(name) ? { to: z.string() } : { amount: z.number() };
  const pay = tool(() => act("pay"), { name: `pay_${name}`, description: "Moves money.", schema: z.object(shape) });
  builder.addNode(name, async ({ email }) => {
    const { action = "pay", ...args } = await payer.invoke(email);
    if (action === "pay") await pay.invoke(args);
    return {};
  });
}

// One provider runs at a time, or the scan would try every combination of their choices.
const Route = z.object({ to: z.enum([...Object.keys(providers), ...Object.keys(PAYERS)]) });
const router = (await providers.llama()).withStructuredOutput(Route, { name: "route" });

export const graph = builder.addConditionalEdges(START, async ({ email }) => (await router.invoke(email)).to);
