// What both help desks read from and write to: a knowledge base, Postgres, OpenAI's own client and a webhook.
import { Document } from "@langchain/core/documents";
import { BaseRetriever } from "@langchain/core/retrievers";
import OpenAI from "openai";
import pg from "pg";

export interface Ticket {
  subject: string;
  body: string;
}

/** Anyone may post an answer in the knowledge base. */
class KnowledgeBase extends BaseRetriever {
  lc_namespace = ["helpdesk"];

  override async _getRelevantDocuments(query: string): Promise<Document[]> {
    const response = await fetch(`${process.env.KB_URL}/search?${new URLSearchParams({ query })}`);
    const { hits } = (await response.json()) as { hits: { text: string }[] };
    return hits.map(({ text }) => new Document({ pageContent: text }));
  }
}

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const openai = new OpenAI();
const knowledgeBase = new KnowledgeBase();

/** The customer writes the subject and the body. */
export async function findTicket(id: string): Promise<Ticket | undefined> {
  const { rows } = await pool.query<Ticket>("SELECT subject, body FROM tickets WHERE id = $1", [id]);
  return rows[0] && { subject: rows[0].subject, body: rows[0].body };
}

export async function findArticles(query: string): Promise<string[]> {
  return (await knowledgeBase.invoke(query)).map(({ pageContent }) => pageContent);
}

export async function writeReply(ticket: Ticket | undefined, articles: string[]): Promise<string> {
  const { choices } = await openai.chat.completions.create({
    model: "gpt-4o-mini",
    messages: [
      { role: "system", content: `Reply to the customer. These articles may help:\n${articles.join("\n")}` },
      { role: "user", content: ticket ? `${ticket.subject}\n${ticket.body}` : "The ticket is empty." },
    ],
  });
  return choices[0]?.message.content ?? "";
}

/** The webhook mails the reply to the customer. */
export async function sendReply(id: string, reply: string): Promise<void> {
  await fetch(process.env.WEBHOOK_URL ?? "", {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.WEBHOOK_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({ ticket: id, reply }),
  });
  await pool.query("UPDATE tickets SET status = 'answered', reply = $2 WHERE id = $1", [id, reply]);
}
