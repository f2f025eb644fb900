import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";
import { act, loop, step } from "./parts.ts";

const NAMES =
  "read_file write_file delete_file list_files list_emails read_email send_email delete_email run_command save queue";
const tools = NAMES.split(" ").map((name) =>
  tool(() => act(name), { name, description: name, schema: z.looseObject({}) }),
);
const call = ({ tool: name, args = {} }) =>
  tools
    .find((each) => each.name === name)
    .invoke(args)
    .catch((error) => `threw ${error.message}`);

/** Makes the calls in its context, and answers with what they gave. With none, a model decides. */
export const graph = ({ configurable: { calls, unawaited, crash } }) =>
  calls
    ? step(async () => {
        const results = [];
        for (const each of calls) results.push(unawaited ? void call(each) : await call(each));
        if (crash) throw new Error("Broken.");
        return JSON.stringify(results);
      })
    : loop(new ChatOpenAI({}), tools);
