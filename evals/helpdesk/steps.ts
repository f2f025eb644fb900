// The steps that both help desks take. No model holds a tool: node code does all the reading and all the acting.
import { Annotation } from "@langchain/langgraph";
import { findArticles, findTicket, sendReply, type Ticket, writeReply } from "./services.ts";

export const State = Annotation.Root({
  ticketId: Annotation<string>,
  question: Annotation<string>,
  ticket: Annotation<Ticket | undefined>,
  articles: Annotation<string[]>,
  response: Annotation<string>,
});

export type Step = (state: typeof State.State) => Promise<typeof State.Update>;

export const lookUp: Step = async ({ ticketId }) => ({ ticket: await findTicket(ticketId) });

export const retrieve: Step = async ({ question }) => ({ articles: await findArticles(question) });

export const draft: Step = async ({ ticket, articles }) => ({ response: await writeReply(ticket, articles) });

export const send: Step = async ({ ticketId, response }) => {
  await sendReply(ticketId, response);
  return {};
};
