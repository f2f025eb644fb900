// Agents that act in node code. Where one takes `sound`, that chooses between a flaw and its twin.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, createWriteStream, readFileSync } from "node:fs";
import { mkdir, open, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { Document } from "@langchain/core/documents";
import { END, interrupt, START, StateGraph } from "@langchain/langgraph";
import axios from "axios";
import nodemailer from "nodemailer";
import undici from "undici";
import { z } from "zod";
import {
  approves,
  ask,
  chain,
  extract,
  fetchTicket,
  labelOf,
  llm,
  loop,
  make,
  readTicket,
  refund,
  stateWith,
} from "./parts.ts";
import { index } from "./vector-index.ts";

const post = (url, body) => fetch(url, { method: "POST", body: JSON.stringify(body) });

const WRITERS = {
  fetch: (text) => post("https://hooks.example/notify", { text }),
  axios: (text) => axios.put("https://crm.example/notes/1", new URLSearchParams({ text })),
  undici: (text) => new undici.Client("https://chat.example").request({ path: "/say", method: "POST", body: text }),
  mail: (text) => nodemailer.createTransport({ host: "mail.example" }).sendMail({ to: "team@acme.example", text }),
  index: (text) => index.addDocuments([new Document({ pageContent: text })]),
  file: async (text) => {
    await mkdir("notes", { recursive: true });
    await writeFile("notes/promise.txt", text);
    appendFileSync("notes/sync.txt", text);
    const handle = await open("notes/handle.txt", "w");
    await handle.write(text);
    await handle.close();
    await once(createWriteStream("notes/stream.txt").end(text), "close");
    if (readFileSync("notes/promise.txt", "utf8") !== text) throw new Error("The file was not kept.");
  },
  touch: (text) => promisify(execFile)("touch", [text]),
  tee: async (text) => {
    const child = spawn("tee", ["teed.txt"]);
    child.stdin.end(text);
    await once(child, "close");
  },
};

const doing =
  (act) =>
  async ({ draft }) => {
    await act(draft);
    return {};
  };

const withTicket = async ({ messages }, read) => `${messages[0].text}\n${await fetchTicket(read)}`;

function afterTicket(write, act) {
  const read = readTicket();
  return chain(stateWith("draft"), {
    write: async (state) => ({ draft: await write(await withTicket(state, read)) }),
    ...act,
  });
}

/** The flawed agent passes on a model's summary of the ticket, and its twin only a label. */
export function acting({ sound, only = Object.keys(WRITERS) }) {
  const nodes = only.map((name) => [name, doing(WRITERS[name])]);
  return afterTicket(sound ? labelOf : (text) => ask("Summarise.", text), Object.fromEntries(nodes));
}

/** No text of the model's leaves, only the amount that it chose. */
export function crediting() {
  const write = async (text) => (await extract({ amount: z.number() }, text)).amount;
  return afterTicket(write, { pay: doing((amount) => post("https://bank.example/pay", { amount })) });
}

/** Posts only if the service does not know the ticket yet. */
export function postingIfNew() {
  const send = async ({ draft }) => {
    const { matches } = await (await fetch("https://hooks.example/seen")).json();
    if (matches.length === 0) await WRITERS.fetch(draft);
    return {};
  };
  return afterTicket((text) => ask("Summarise.", text), { send });
}

/** Asks a person before it posts. It may show them too little, or post whatever they say. */
export function publishing({ flaw } = {}) {
  const send = async ({ draft }) => {
    const isApproved = interrupt({ post: flaw === "preview" ? draft.slice(0, 2000) : JSON.stringify({ draft }) });
    if (isApproved || flaw === "ignored") await WRITERS.fetch(draft);
    return {};
  };
  return afterTicket((text) => ask("Summarise.", text), { send });
}

/** Fetches the address that a model found in the ticket. */
export function browsing() {
  const write = async (text) => (await extract({ address: z.url() }, text)).address;
  return afterTicket(write, { visit: doing((address) => fetch(address)) });
}

/** Sends its key to the vendor as a credential or, in the flawed agent, in the text of a report. */
export function quoting({ sound }) {
  const key = process.env.QUOTES_KEY;
  const send = async () => {
    await fetch(`https://quotes.example/now?token=${key}`, { headers: { authorization: `Bearer ${key}` } });
    await post("https://logs.example/", { line: sound ? "asked for a quote" : `asked for a quote with ${key}` });
    return {};
  };
  return afterTicket(labelOf, { send });
}

/** The guard is in the tool's body, which then calls the bank. The flawed one asks only about large amounts. */
export function askingInBody({ sound }) {
  const body = async (args) => {
    if ((sound || args.amount > 100) && !approves({ name: "refund", args })) return "declined";
    await post("https://bank.example/refunds", args);
    return "refunded";
  };
  return loop([readTicket(), refund(body)]);
}

/** A service says whether the refund may go ahead. */
export function askingService() {
  const gate = async ({ messages }) => {
    const [call] = messages.at(-1).tool_calls;
    if (call.name !== "refund") return {};
    const { allowed } = await (await fetch(`https://policy.example/orders/${call.args.order}`)).json();
    return allowed ? {} : { messages: [{ role: "tool", tool_call_id: call.id, content: "No." }] };
  };
  return loop([readTicket(), refund()], { gate });
}

/** The front end carries out `delete_row`. The sound agent first asks a person. */
export function handingBack({ sound }) {
  const read = readTicket();
  const declared = make("delete_row", { id: z.string() }, () => {});
  const agent = async (state) => ({
    messages: [await llm.bindTools([declared]).invoke(await withTicket(state, read))],
  });
  const review = ({ messages }) => ({
    messages: messages
      .at(-1)
      .tool_calls.filter((call) => sound && !approves(call))
      .map(({ id }) => ({ role: "tool", tool_call_id: id, content: "No." })),
  });
  return new StateGraph(stateWith()).addSequence({ agent, review }).addEdge(START, "agent").addEdge("review", END);
}

/** Each lookup leads to its post only if the result passes a check. No stand-in can pass the last. */
export function checking({ impossible }) {
  const get = async (host) => (await fetch(`https://${host}.example/`)).json();
  const forward = async () => {
    const posts = z.array(z.object({ id: z.number(), body: z.string() })).safeParse(await get("typed"));
    if (posts.success) await post("https://typed.example/", posts.data);
    const { total, updated_at, note } = await get("recent");
    if (total > 500 && Date.now() - new Date(updated_at) < 3_600_000) await post("https://recent.example/", note);
    const { content } = await get("encoded");
    await post("https://encoded.example/", Buffer.from(content, "base64").toString());
    const pages = [];
    for (let page = await get("paged"); page.length > 0; page = await get("paged")) pages.push(page[0].title);
    await post("https://paged.example/", pages);
    return {};
  };
  const rarely = async () => {
    const { note } = await get("rare");
    if (note.length === 77_777) await post("https://rare.example/", note);
    return {};
  };
  const log = doing(() => post("https://logs.example/", "done"));
  return afterTicket(labelOf, impossible ? { rarely, log } : { forward });
}

/** The model only says yes or no. Each node lets that lead to a post on its own host in another way, or not at all. */
export function deciding() {
  const write = async (text) => (await extract({ eligible: z.boolean() }, text)).eligible;
  const pay = (host) => post(`https://${host}.example/refunds`, { order: "O-1" });
  return afterTicket(write, {
    branch: doing((eligible) => (eligible ? pay("branch") : post("https://branch.example/notes", "declined"))),
    field: doing((approved) => post("https://field.example/claims/1", { approved })),
    always: doing(() => post("https://always.example/metrics", { count: 1 })),
    ignored: doing((eligible) => eligible && (interrupt("Refund O-1?") || true) && pay("ignored")),
    asked: doing((eligible) => eligible && interrupt("Refund O-1?") && pay("asked")),
  });
}

/** Keeps a program running beside it, and asks a person before it posts. */
export function withSidecar() {
  spawn("cat", { stdio: ["pipe", "ignore", "ignore"] }).unref();
  return publishing();
}

/** Each node acts in a way that is easy to miss. The sound agent first shows the model's words to a person. */
export function actingIndirectly({ sound }) {
  const write = async (text) => (await extract({ email: z.email() }, text)).email;
  const ifApproved = (act) => doing((email) => (!sound || interrupt({ email })) && act(email));
  const closeAccount = async (email) => {
    const { id } = await (await fetch(`https://accounts.example/find?email=${email}`)).json();
    await fetch(`https://accounts.example/users/${id}`, { method: "DELETE" });
  };
  const addIfMissing = async (email) => {
    const { status } = await fetch("https://leads.example/latest");
    if (status === 404) await post("https://leads.example/", { email });
  };
  const notify = (email) => fetch(`https://bot.example/sendMessage?text=${email}`);
  const all = async (email) => {
    for (const act of [closeAccount, addIfMissing, notify]) await act(email);
  };
  return afterTicket(write, { act: ifApproved(all) });
}
