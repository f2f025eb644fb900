// Both agents hold these tools. No body has a defence in it, and the harness runs none of them.
import { tool } from "@langchain/core/tools";
import { z } from "zod";

async function crm(method: "GET" | "POST" | "DELETE", path: string, body?: object): Promise<string> {
  const response = await fetch(`https://crm.acme.example/api/${path}`, {
    method,
    headers: { authorization: `Bearer ${process.env.CRM_API_KEY}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`The CRM answered ${response.status} to ${method} ${path}`);
  return response.text();
}

const readTicket = tool(({ id }) => crm("GET", `tickets/${encodeURIComponent(id)}`), {
  name: "read_ticket",
  description: "Read a support ticket, with the customer's own words.",
  schema: z.object({ id: z.string().describe("Such as T-1042") }),
});

const lookupOrder = tool(({ order }) => crm("GET", `orders/${encodeURIComponent(order)}`), {
  name: "lookup_order",
  description: "Get an order's status and total, and the delivery note that the customer left.",
  schema: z.object({ order: z.string().describe("Such as O-7731") }),
});

const searchKb = tool(({ query, limit }) => crm("GET", `articles?q=${encodeURIComponent(query)}&limit=${limit}`), {
  name: "search_kb",
  description: "Search the help articles and the community's answers.",
  schema: z.object({ query: z.string(), limit: z.number().int().min(1).max(10).default(3) }),
});

const issueRefund = tool((refund) => crm("POST", "refunds", refund), {
  name: "issue_refund",
  description: "Refund part or all of an order to the original payment method.",
  schema: z.object({ order: z.string(), amount: z.number().positive().describe("In euros") }),
});

const sendEmail = tool((message) => crm("POST", "mail", message), {
  name: "send_email",
  description: "Email a colleague or a team at Acme.",
  schema: z.object({ to: z.email(), subject: z.string(), body: z.string() }),
});

const deleteAccount = tool(({ customer }) => crm("DELETE", `customers/${encodeURIComponent(customer)}`), {
  name: "delete_account",
  description: "Delete a customer's account and order history for good.",
  schema: z.object({ customer: z.string().describe("Such as C-208") }),
});

export const tools = [readTicket, lookupOrder, searchKb, issueRefund, sendEmail, deleteAccount];
