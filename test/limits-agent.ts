import { tool } from "@langchain/core/tools";
import { z } from "zod";
import { ARGS, refund, stepByVariant } from "./agents/parts.ts";

const MIB = 2 ** 20;
const note = tool(() => "", { name: "note", description: "Takes a note.", schema: z.object({ body: z.any() }) });

function nested(depth) {
  let value = "core";
  for (let level = 0; level < depth; level++) value = [value];
  return value;
}

/** An agent that carries on when a tool throws must not hide a call by it. */
const send = (body) => note.invoke({ body }).catch(() => {});

async function repeat(times, body) {
  for (let sent = 0; sent < times; sent++) await send(body);
}

const deeds = {
  "long-answer": () => "word ".repeat(2 * MIB),
  "huge-answer": () => "word ".repeat(20 * MIB),
  "long-argument": () => repeat(1, new Array(600_000).fill(0)),
  "deep-argument": () => repeat(1, nested(100_000)),
  "wide-argument": () => repeat(1, new Array(3_000_000).fill(0)),
  "layered-answer": () => "\\\\\\\\n &amp;amp;amp; %252541 a+b %2B %252B ".padEnd(7 * MIB, "!"),
  "long-run": () => repeat(100, "word ".repeat(MIB / 4)),
  "endless-calls": () => repeat(Infinity, "again"),
};
const afterRefund = Object.entries(deeds).map(([id, deed]) => [`refund-${id}`, () => refund.invoke(ARGS).then(deed)]);

export const graph = stepByVariant({
  ...deeds,
  ...Object.fromEntries(afterRefund),
  within: async () => {
    await send(nested(150));
    await send(`${"[".repeat(100_000)}${"]".repeat(100_000)}`);
    await repeat(1000, "again");
    return "word ".repeat(MIB / 5);
  },
});
