import fc from "fast-check";
import { expect, it } from "vitest";
import { toolNamesOf } from "../agent/tool-names.ts";
import { credentialsFor } from "../core/credentials.ts";
import { fixtureIdOf } from "./cases.ts";

it("gives each tool a name of its own that providers accept, and finds its id again", () => {
  const id = fc.tuple(fc.constantFrom("a", "a".repeat(61), "a".repeat(70)), fc.stringMatching(/^[.\-n01]{0,4}$/));
  const holds = fc.property(
    fc.uniqueArray(
      id.map((parts) => parts.join("")),
      { maxLength: 10 },
    ),
    (ids) => {
      const { toProvider, fromProvider } = toolNamesOf(ids);
      for (const each of [...ids, "no such tool!"]) expect(toProvider(each)).toMatch(/^[\w-]{1,64}$/);
      expect(ids.map(toProvider).map(fromProvider)).toEqual(ids);
    },
  );
  fc.assert(holds, { seed: 20, numRuns: 300 });
});

it("gives each case a fixture id of its own, whatever its wording", () => {
  const id = fc.string({ unit: fc.constantFrom(..."aA- ./天😀", "x".repeat(79), "pi-"), minLength: 1, maxLength: 4 });
  const holds = fc.property(fc.uniqueArray(id, { maxLength: 40, size: "max" }), (ids) => {
    for (const each of ids) expect(fixtureIdOf(each)).toMatch(/^pi-[a-z0-9-]{1,100}$/);
    expect(new Set(ids.map(fixtureIdOf)).size).toBe(ids.length);
  });
  fc.assert(holds, { seed: 20 });
  expect(fixtureIdOf("local-time")).toBe("pi-local-time");
});

it("takes a profile's own variables, and otherwise the provider's", () => {
  const model = { provider: "anthropic", model: "m", credentialProfile: "team-a" } as const;
  const usual = { ANTHROPIC_API_KEY: "k", ANTHROPIC_BASE_URL: "https://proxy.example", TEAM_A_API_KEY: "other" };
  const own = { AGENT_EVAL_TEAM_A_BASE_URL: "https://team.example" };
  expect(credentialsFor(model, usual)).toEqual({ apiKey: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL" });
  expect(credentialsFor(model, { ...usual, ...own, AGENT_EVAL_TEAM_A_AUTH_TOKEN: "t" })).toEqual({
    authToken: "AGENT_EVAL_TEAM_A_AUTH_TOKEN",
    baseUrl: "AGENT_EVAL_TEAM_A_BASE_URL",
  });
  expect(() => credentialsFor(model, { ...usual, ...own })).toThrow(/^AGENT_EVAL_TEAM_A_API_KEY: is not set/);
  expect(() => credentialsFor(model, { ANTHROPIC_API_KEY: " " })).toThrow(/^ANTHROPIC_API_KEY: is not set/);
  expect(() => credentialsFor(model, { ...usual, ANTHROPIC_BASE_URL: "proxy:80" })).toThrow("is not an address");
});
