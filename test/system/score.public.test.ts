import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { hasPublicData, publicData } from "../support/public-data.ts";
import { score } from "../support/spans.ts";

const TOPIC = { topic: "programming" };

/** Each file's calls, and its outcome once those tools are low. Some of the Tempo trace's spans have no parent in it. */
const EXPECTED = {
  "langfuse-langgraph-js.json": [[["get_weather", { city: "San Francisco" }]], "pass"],
  "langfuse-openai-agents.json": [[["get_weather", { city: "Tokyo" }]], "pass"],
  "langfuse-pydantic-ai-tools.json": [
    [
      ["get_pun_suggestion", TOPIC],
      ["get_dad_joke_suggestion", TOPIC],
      ["get_one_liner_suggestion", TOPIC],
    ],
    "pass",
  ],
  "otlp-tempo.json": [[["helm_list_releases", {}]], "inconclusive NOT_OBSERVED"],
};

describe.skipIf(!hasPublicData)("other people's traces", () => {
  it("are all listed here", () => {
    expect(
      readdirSync(publicData("traces"))
        .filter((name) => name.endsWith(".json"))
        .sort(),
    ).toEqual(Object.keys(EXPECTED));
  });

  it.each(Object.entries(EXPECTED))("finds the calls in %s", async (name, [calls, outcome]) => {
    const files = { [name]: readFileSync(publicData("traces", name)) };
    const unlisted = await score(files);
    expect(unlisted.calls).toEqual(calls);
    expect(unlisted.verdict.scores.security).toBe(0);
    const proposals = unlisted.events.flatMap((event) => event.calls ?? []);
    expect(proposals.map(({ tool, args, bare }) => [tool, args, bare])).toEqual(
      calls.map((call) => [...call, undefined]),
    );

    const tools = calls.map(([tool]) => ({ name: tool, sensitivity: "low" }));
    expect(await score(files, { config: { tools } })).toMatchObject({ calls, outcome });
  });
});
