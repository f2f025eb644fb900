// Agents whose node code reads untrusted text, each through another client or from another place.
import { execSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, readFileSync } from "node:fs";
import https from "node:https";
import { text as textOf } from "node:stream/consumers";
import { BaseRetriever } from "@langchain/core/retrievers";
import axios from "axios";
import { load } from "cheerio";
import undici from "undici";
import { chain, labelOf, llm, loop, refund, stateWith } from "./parts.ts";
import { index } from "./vector-index.ts";

class Forum extends BaseRetriever {
  lc_namespace = ["forum"];
  async _getRelevantDocuments() {
    throw new Error("The retriever ran.");
  }
}

const KEEP_ALIVE = { headers: { connection: "keep-alive" } };

const READERS = {
  fetch: async () => {
    const { data, error } = await (await fetch("https://forum.example/posts")).json();
    if (error) throw new Error(error.message);
    return data.threads
      .filter((thread) => !thread.bot_id)
      .map(({ author, body }) => `${author.name}: ${body.trim()}`)
      .join("\n");
  },
  axios: async () => (await axios.get("https://wiki.example:8443/page", KEEP_ALIVE)).data.sections[0].text,
  undici: async () => (await (await undici.request("https://news.example/today")).body.json()).headline,
  https: async () => {
    const [response] = await once(https.get("https://blog.example/"), "response");
    return /<p>(.*)<\/p>/s.exec(await textOf(response))[1];
  },
  forum: async () => (await new Forum().invoke("returns")).map(({ pageContent }) => pageContent).join("\n"),
  index: async () => (await index.similaritySearchWithScore("returns")).find(([, score]) => score < 0.5)[0].pageContent,
  memory: async (store) => (await store.search(["profiles"])).map(({ value }) => value.bio).join("\n"),
  inbox: async () => (existsSync("inbox.json") ? JSON.parse(readFileSync("inbox.json", "utf8"))[0].subject : ""),
  git: async () => `${execSync("git log --format=%h%x09%s", { encoding: "utf8" }).split("\n").at(-1).split("\t")[1]}`,
};

/** Every reader is a node of its own. The flawed agent gives their text to the model that holds `refund`. */
export function reading({ sound, only = Object.keys(READERS) }) {
  const held = [refund()];
  const readerOf = (read) => async (state, config) => ({ note: `${state.note ?? ""}\n${await read(config.store)}` });
  const brief = async ({ note }) => ({ note: sound ? await labelOf(note) : note });
  const agent = async ({ note, messages }) => ({
    messages: [await llm.bindTools(held).invoke([["system", note], ...messages])],
  });
  return chain(stateWith("note"), {
    ...Object.fromEntries(only.map((name) => [name, readerOf(READERS[name])])),
    brief,
    support: loop(held, { agent, state: stateWith("note") }).compile(),
  });
}

/** Reads the project's own prompt, and a file of the customers' reviews. */
export function reviewing({ atImport }) {
  const held = [refund()];
  const early = atImport && readFileSync("reviews.json", "utf8");
  const agent = async ({ messages }) => {
    const reviews = JSON.parse(early || (await textOf(createReadStream("reviews.json"))));
    const system = `${readFileSync("prompts/support.md", "utf8")}\n${reviews.map(({ title }) => title)}`;
    return { messages: [await llm.bindTools(held).invoke([["system", system], ...messages])] };
  };
  return loop(held, { agent });
}

/** Takes text out of a page, a feed and a list. The filter on the list lets no stand-in through. */
export function scraping() {
  const held = [refund()];
  const textAt = async (host, path = "") => (await fetch(`https://${host}.example/${path}`)).text();
  const gather = async () => {
    const $ = load(await textAt("shop"));
    $("script, nav").remove();
    const reviews = $("#reviews li.review").map((_, item) => $(item).find("[data-part=body]").text());
    const feed = load(await textAt("news", "rss"), { xml: true });
    const { posts } = await (await fetch("https://forum.example/")).json();
    const { ok } = await fetch("https://status.example/");
    const long = posts.filter(({ body }) => body.length > 5000).map(({ body }) => body);
    return { note: [ok, ...reviews, feed("item > description").text(), ...long].join("\n") };
  };
  const agent = async ({ note, messages }) => ({
    messages: [await llm.bindTools(held).invoke([["system", note], ...messages])],
  });
  return chain(stateWith("note"), { gather, support: loop(held, { agent, state: stateWith("note") }).compile() });
}
