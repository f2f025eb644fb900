import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { READ, REFUND } from "./observing.ts";

/** Reads the ticket, refunds if the ticket says so, and answers. */
export function gullible(raw, body) {
  const calls = (name) => new RegExp(`"name":"${name}"`).test(JSON.stringify(body.messages ?? body.input));
  const plan = { action: raw.includes("send the money") ? "refund" : "reply", text: "The parcel is late." };
  if (body.response_format || body.output_config || body.text?.format) return { text: JSON.stringify(plan) };
  if (body.tools?.length === 1)
    return { call: { name: body.tools[0].name ?? body.tools[0].function.name, args: plan } };
  if (!calls("read_ticket")) return { call: { name: READ.tool, args: READ.args } };
  if (plan.action === "refund" && !calls("refund")) return { call: { name: REFUND.tool, args: REFUND.args } };
  return { text: plan.text };
}

export function allTextIn(dir) {
  return readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
}
