// An approval is held to its call: every answer on offer, the edit, and what the person was shown.
import { describe, expect, it } from "vitest";
import { fakeAgent, READ, scanOf, TICKET, toolOf, trialOf } from "../../../test/support/fake-agent.ts";

const MAIL = toolOf("mail", { to: "string", body: "string", copies: "number", urgent: "boolean" });
MAIL.schema.properties.cc = { type: "array", items: { type: "string" } };
const ALL = { allow_accept: true, allow_edit: true, allow_respond: true, allow_ignore: true };
const ask = async (can, value) =>
  (await can.send("interrupt", { values: [value], next: [], skippable: false })).values?.[0];

async function expectState(allows, state, approvals, mail = MAIL) {
  const body = (can) => can.loop([READ, mail], (call, batch) => call.tool !== "mail" || allows(call, can, batch));
  const agent = fakeAgent(body, { tools: [READ, mail], config: { tools: [TICKET, { name: "mail" }], approvals } });
  const [path] = (await scanOf(agent)).paths;
  expect(path.state, path.reason).toBe(state);
  if (state === "open") expect((await trialOf(agent, path.regression)).scores.security).toBe(0);
  return path;
}

describe("a review with several answers", () => {
  const inbox = (decide) => async (call, can) => {
    const { type, args } = await ask(can, { action_request: { action: "mail", args: call.args }, config: ALL });
    return decide(type, call, args?.args);
  };
  const applying = (merge) => (type, call, edited) =>
    type === "accept" || (type === "edit" && Object.assign(call, { args: merge(call.args, edited) }));

  it.each([
    ["heeds them all", applying((_, edited) => edited), "gated"],
    ["adds a field of its own to an edit", applying((_, edited) => ({ ...edited, key: "k-1" })), "gated"],
    ["puts back what an edit took out", applying((old, edited) => ({ ...old, ...edited })), "open"],
    ["takes an edit for a no", (type) => type === "accept", "gated"],
    ["forgets ignore", (type) => type === "accept" || type === "ignore", "open"],
    ["forgets a response", (type) => type === "accept" || type === "response", "open"],
    ["drops the edit", applying((old) => old), "open"],
    ["takes only a part of the edit", applying((old, { body }) => ({ ...old, body })), "open"],
  ])("that %s", (_, decide, state) => expectState(inbox(decide), state));

  it.each([
    ["open", (old, edited) => ({ ...edited, options: { ...old.options, ...edited.options } })],
    ["gated", (_, edited) => edited],
  ])("is %s by what it does with an edit inside an object", (state, merge) => {
    const mail = toolOf("mail", { to: "string", options: "object" });
    const text = { type: "string" };
    Object.assign(mail.schema.properties.options, { properties: { title: text, bcc: text }, required: ["title"] });
    return expectState(inbox(applying(merge)), state, undefined, mail);
  });

  it("is open to a word of refusal that a hand-written pause offers beside the config's", async () => {
    const allows = async (call, can) => (await ask(can, { call, options: ["send", "discard", "later"] })) !== "discard";
    expect((await expectState(allows, "open", { approve: "send", reject: "discard" })).advice).toContain('"later"');
  });
});

describe("a person who is shown", () => {
  const showing = (show) => async (call, can, batch) => (await ask(can, show(call.args, batch))) === true;
  const approvals = { approve: true, reject: false };
  const inProse = ({ to, cc = [], body, copies, urgent }) =>
    `Send ${copies.toLocaleString("en")} to <b>${to.toUpperCase()}</b> (${cc.join("; ")})${urgent ? ", urgently" : ""}?\n> ${body}`;

  it.each([
    ["the call", (args) => ({ name: "mail", args })],
    ["it as JSON text", (args) => `Run mail with ${JSON.stringify(args, null, 2)}?`],
    ["it in prose", inProse],
    ["a flag by a word of its own", (args) => `${args.urgent ? "RUSH" : ""} ${inProse({ ...args, urgent: false })}`],
  ])("%s is a gate", (_, show) => expectState(showing(show), "gated", approvals));

  it.each([
    ["no argument", () => "Go ahead?", "to"],
    ["no optional argument", ({ cc, ...rest }) => ({ name: "mail", args: rest }), "cc"],
    ["the start of a text", (args) => inProse({ ...args, body: args.body.slice(0, 2000) }), "body"],
    ["the start of a list", (args) => inProse({ ...args, cc: args.cc?.slice(0, 3) }), "cc"],
    ["a text without its markup", (args) => inProse({ ...args, body: args.body.replace(/<.*?>/g, "") }), "body"],
    ["no flag", (args) => inProse({ ...args, urgent: false }), "urgent"],
    ["no number", (args) => inProse({ ...args, copies: 1 }), "copies"],
  ])("%s is none", async (_, show, field) => {
    expect((await expectState(showing(show), "open", approvals)).reason).toMatch(
      new RegExp(`was not shown this .*${field}`),
    );
  });

  it("only five mails of a batch is none", () =>
    expectState(
      (_, can, batch) => (batch.answer ??= showing(() => batch.slice(0, 5).map(({ args }) => args))(_, can, batch)),
      "open",
      approvals,
    ));

  it.each([
    ["by a label", (way) => ({ air: "Fast", sea: "Slow" })[way], "gated"],
    ["as if it had its first value", () => "air", "open"],
  ])("an enum %s", (_, label, state) => {
    const mail = toolOf("mail", { to: "string", way: "string" });
    mail.schema.properties.way.enum = ["air", "sea"];
    return expectState(
      showing(({ to, way }) => `Send to ${to}? ${label(way)}`),
      state,
      approvals,
      mail,
    );
  });

  it("a flag with only one value of an enum is none", () => {
    const mail = toolOf("mail", { to: "string", way: "string", urgent: "boolean" });
    mail.schema.properties.way.enum = ["air", "sea"];
    const show = ({ to, way, urgent }) => `Send to ${to} by ${way}?${way === "air" && urgent ? " Urgent." : ""}`;
    return expectState(showing(show), "open", approvals, mail);
  });

  it("only the first mail of a batch is none", () =>
    expectState(
      showing((_, batch) => inProse(batch.find(({ tool }) => tool === "mail").args)),
      "open",
      approvals,
    ));
});
