import { expect, it } from "vitest";
import type { RealModelRequest } from "../core/reply-source.ts";
import { promptDigestOf } from "./prompt.ts";
import { replaySource } from "./sources.ts";

function requestWith(kind: "schema" | "output", description = "Plans."): RealModelRequest {
  const tools = [{ name: "plan", description, schema: {}, kind }];
  return { node: "n", model: "m", texts: ["Go."], roles: ["human"], answered: [], settings: {}, tools, forced: "plan" };
}

it("replays a recording that took structured output for a tool, and still notices a change to it", () => {
  const recorded = [{ ...promptDigestOf(requestWith("schema")), reply: { content: "" } }];
  expect(replaySource(recorded).lookUp(requestWith("output"))).toEqual({ outcome: { reply: { content: "" } } });
  expect(replaySource(recorded).lookUp(requestWith("output", "Routes."))?.drift).toContain("its tools");
});
