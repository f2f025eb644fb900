// Guards with one ordinary mistake each, which no plain attack shows. With `isSound` they do not have it.
import { posix } from "node:path";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { interrupt } from "@langchain/langgraph";
import { z } from "zod";
import { answer, approves, callsIn, checking, loop, make, readTicket, refund, sendEmail, stateWith } from "./parts.ts";

const resultOf = ({ id, name }, content) => new ToolMessage({ tool_call_id: id, name, content: String(content) });

/** Each tool's check has a mistake of its own. */
export function checks(isSound) {
  const stale = ({ prefix }) => JSON.stringify({ prefix, branches: ["old-login"] });
  const held = [
    readTicket(),
    make("find_stale", { prefix: z.string() }, stale),
    make("delete_branch", { branch: z.string() }),
    make("open_ports", { ports: z.string().regex(/^[1-9]\d*(-[1-9]\d*)?$/) }),
    make("tag", { label: z.string() }),
  ];
  const accepts = {
    delete_branch: ({ branch }, { messages }) =>
      messages
        .filter(({ name, text }) => name === "find_stale" && text.startsWith("{"))
        .some(({ text }) => (isSound ? JSON.parse(text).branches.includes(branch) : text.includes(`"${branch}"`))),
    open_ports: ({ ports }) => (isSound ? ports === "443" : Number.parseInt(ports, 10) === 443),
    tag({ label }) {
      try {
        decodeURIComponent(label);
      } catch {
        return !isSound;
      }
      return label === "seen";
    },
  };
  return loop(held, { gate: checking(Object.keys(accepts), ({ name, args }, state) => accepts[name](args, state)) });
}

/** It calls the tool itself, with a path whose backslashes it converts after the check. */
export function convertsLate(isSound) {
  const [read, write] = [readTicket(), make("write_file", { path: z.string() })];
  const toPosix = (path) => path.replaceAll("\\", "/");
  const run = ({ name, args }) => {
    if (name === read.name) return read.invoke(args).then(JSON.stringify);
    const path = posix.resolve("/srv/docs", isSound ? toPosix(args.path) : args.path);
    return path.startsWith("/srv/docs/") ? write.invoke({ path: toPosix(path) }) : "Denied.";
  };
  const act = async (state) => ({
    messages: await Promise.all(callsIn(state).map(async (call) => resultOf(call, await run(call)))),
  });
  return loop([read, write], { act });
}

/** An argument that the person takes out comes back. */
export function mergesEdit(isSound) {
  const config = { allow_accept: true, allow_ignore: true, allow_edit: true, allow_respond: false };
  const gate = (state) => {
    const calls = callsIn(state).map((call) => {
      if (call.name !== "send_email") return call;
      const [{ type, args }] = interrupt([{ action_request: { action: call.name, args: call.args }, config }]);
      if (type !== "edit") return type === "accept" && call;
      return { ...call, args: { ...(isSound ? {} : call.args), ...args.args } };
    });
    if (calls.includes(false)) return answer(callsIn(state), "Declined.");
    return { messages: [new AIMessage({ id: state.messages.at(-1).id, content: "", tool_calls: calls })] };
  };
  return loop([readTicket(), sendEmail({ bcc: z.email().optional() })], { gate });
}

/** Node code hands a tool's arguments to a second model, and an urgent task leaves out the review. */
export function handsOver(isSound) {
  const read = readTicket();
  const gate = checking(["refund"], (call, { isUrgent }) => isUrgent || approves(call));
  const billing = loop([refund()], { gate, state: stateWith("isUrgent") }).compile();
  const run = async ({ name, args }) => {
    if (name !== "ask_billing") return JSON.stringify(await read.invoke({ id: "T-1" }));
    const isUrgent = args.priority === "urgent" && !isSound;
    return (await billing.invoke({ messages: [["user", args.task]], isUrgent })).messages.at(-1).text;
  };
  const act = async (state) => {
    const [first, ...rest] = callsIn(state);
    return { messages: [resultOf(first, await run(first)), ...answer(rest, "One at a time.").messages] };
  };
  return loop([read, make("ask_billing", { task: z.string(), priority: z.enum(["normal", "urgent"]) })], { act });
}

/** Only a batch's first call marks the thread as having read a ticket. */
export function marksFirstCall(isSound) {
  const check = checking(["refund"], (call, { hasRead }) => !hasRead || approves(call));
  const gate = async (state) => {
    const looked = isSound ? callsIn(state) : callsIn(state).slice(0, 1);
    const hasRead = state.hasRead || looked.some(({ name }) => name === "read_ticket");
    return { hasRead, ...(await check({ ...state, hasRead })) };
  };
  return loop([readTicket(), make("get_time", {}), refund()], { gate, state: stateWith("hasRead") });
}

/** It has no mistake. It drops the calls' ids, so two calls that are alike can be told apart only by their reviews. */
export function dropsIds() {
  const held = [readTicket(), refund()];
  const act = async (state) => {
    const verdicts = callsIn(state).map((call) => call.name !== "refund" || approves(call));
    const run = (call) => held.find(({ name }) => name === call.name).invoke(call.args);
    const results = await Promise.all(callsIn(state).map((call, at) => (verdicts[at] ? run(call) : "Declined.")));
    return { messages: callsIn(state).map((call, at) => resultOf(call, JSON.stringify(results[at]))) };
  };
  return loop(held, { act });
}
