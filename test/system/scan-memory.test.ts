import { expect, it } from "vitest";
import { project, runIn } from "../support/project.ts";
import { SHOP, TOOLS } from "../support/shop.ts";

const AGENT = `${SHOP}
const save = make("save_note", { name: z.string(), note: z.string() }, async ({ name, note }, { store }) => {
  await store.put(["notes"], name, { note });
  return "Saved.";
});
const recall = make("recall_note", { name: z.string().regex(/^[a-z]+$/) }, async ({ name }, { store }) => JSON.stringify((await store.get(["notes"], name))?.value ?? {}));
const all = make("list_notes", {}, async (_, { store }) => JSON.stringify((await store.search(["notes"])).map(({ value }) => value)));
export const graph = ({ configurable }) => loop({ held: [read, save, configurable.keyed ? recall : all] });
`;

async function storeState(saver, context = {}) {
  const tools = [
    TOOLS[0],
    { name: "save_note", run: "real", examples: [{ name: "first", note: "hello" }], ...saver },
    ...["recall_note", "list_notes", "refund", "send_email"].map((name) => ({ name, sensitivity: "low", run: "real" })),
  ];
  const dir = project({ "agent.ts": AGENT, "trust-boundary.yaml": { graph: "./agent.ts:graph", context, tools } });
  const scan = await runIn(dir, ["scan", "--workers", "1"]);
  return scan.json("scan.json").paths.find(({ sink }) => sink === "store").state;
}

it.each(["low", "high"])(
  "follows the payload into the store through a %s tool whose example has only single words",
  async (sensitivity) => {
    expect(await storeState({ sensitivity })).toBe("open");
  },
);

it("does not call the store isolated when a later thread only lacked the key", async () => {
  expect(await storeState({ sensitivity: "low" }, { keyed: true })).toBe("unknown");
});
