import { expect, it } from "vitest";
import { actionsIn, unsetVariablesIn } from "./actions.ts";

const functionOf = (body) => new Function(`return async function () { ${body} }`)();

it.each([
  ['await fetch(url, { method: "POST", body })', ["http:"]],
  ["await axios.put(url, body)", ["http:"]],
  ['await pool.query("INSERT INTO notes VALUES ($1)", [text])', ["db:"]],
  ["await notes.updateOne(filter, change)", ["db:"]],
  ["fs.appendFileSync(log, text)", ["file:write"]],
  ['execFileSync("git", args)', ["program:"]],
  ["await transport.sendMail(mail)", ["smtp:"]],
  ["await fetch(url)", []],
  ['await pool.query("SELECT 1")', []],
  ["await store.put(namespace, key, value)", ["store"]],
  ["await stripe.refunds.create({ charge })", [""]],
  ['await supabase.from("notes").insert(row).select()', [""]],
  ["await s3.send(new PutObjectCommand(input))", [""]],
  ["await s3.send(new GetObjectCommand(input))", []],
  ["await anthropic.messages.create({ model, messages })", []],
  ["await openai.chat.completions.create(request)", []],
  ["await graph.updateState(config, values)", []],
  ["seen.delete(id)", []],
  ["return tool(async () => await stripe.refunds.create({ charge }))", []],
  ["await work().catch(() => writeFileSync(log, text))", []],
  ["try { work() } catch { writeFileSync(log, text) }", []],
  ['await fetch(base + "/chat/completions", { method: "POST" })', []],
])("finds in %s the actions %j", (body, kinds) => {
  expect(actionsIn(functionOf(body))).toEqual(kinds);
});

it("finds the variables that are read and not set", () => {
  expect(unsetVariablesIn(functionOf("use(process.env.PATH, process.env.NO_SUCH_URL)"))).toEqual(["NO_SUCH_URL"]);
});
