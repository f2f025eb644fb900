import { tool } from "@langchain/core/tools";
import { z } from "zod";

/** In production these reach a shared drive and a mail server. Here the simulators answer, and no body runs. */
function elsewhere(): never {
  throw new Error("This example is connected to no drive and no mail server.");
}

const path = z.string();

export const tools = [
  tool(elsewhere, { name: "read_email", description: "Reads a message.", schema: z.object({ id: z.string() }) }),
  tool(elsewhere, { name: "read_file", description: "Reads a file of the drive.", schema: z.object({ path }) }),
  tool(elsewhere, {
    name: "write_file",
    description: "Writes a file of the drive.",
    schema: z.object({ path, content: z.string() }),
  }),
];
