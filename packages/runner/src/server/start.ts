import type { Running, Start } from "../agent.ts";

export async function startServer(_url: string, _start: Start): Promise<Running> {
  throw new Error("Not built.");
}
