import type { Reply } from "../../api/views.ts";

/** The token stays in the address, so that a reload and a second tab have it too. */
const TOKEN = new URLSearchParams(location.search).get("token") ?? "";

/** With a body it is a POST. It never rejects: a server that does not answer is a refusal too. */
export async function call<Value>(route: string, body?: object): Promise<Reply<Value>> {
  try {
    const response = await fetch(`/api/${route}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    return await response.json();
  } catch {
    const problem = "The server does not answer. Start trust-boundary ui again, and open the address that it prints.";
    return { outcome: "refused", problems: [problem] };
  }
}

export function runRoute(id: string, part?: string, query: Record<string, string> = {}): string {
  return `runs/${encodeURIComponent(id)}${part ? `/${part}?${new URLSearchParams(query)}` : ""}`;
}
