// No model is real here, so the probe refuses every connection but those to the test's own server.
import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, describe, expect, it } from "vitest";
import { high, scanned } from "../gallery/exhibit.ts";
import { agentProject, injected, type Observed, observe, REFUND } from "../support/observing.ts";

const PROVIDERS = ["genai", "vertex", "google", "claude", "llama", "azure", "ollama", "groq", "mistral"];
const OTHERS = ["completions", "responses", "always-streaming", "anthropic", "init", "own", "own-binding"];
const WITH_TOOLS = ["invoke", "stream", "events", "agent"];
const STRUCTURED = ["structured", "structured-call"];
const NAMED = ["named", "json-schema", "json-mode", "plain-call", "format", "format-tool", "format-native"];
/** What a provider's own package refuses. */
const REFUSED = {
  genai: ["json-mode"],
  vertex: ["json-mode"],
  claude: ["json-mode"],
  llama: ["json-mode", "forced", "format", "format-tool"],
};

const usesOf = (model, uses) => uses.filter((use) => !REFUSED[model]?.includes(use));
const pairs = (models, uses) => models.flatMap((model) => usesOf(model, uses).map((use) => [model, use]));
const calling = [
  ...pairs([...OTHERS, ...PROVIDERS], WITH_TOOLS),
  ...pairs(PROVIDERS, ["single", "forced"]),
  ...pairs(["llama", "anthropic", "own", "genai"], ["namesake"]),
  ["ollama", "none"],
  ["responses", "allowed"],
];
const filling = [...pairs(OTHERS, STRUCTURED), ...pairs(PROVIDERS, ["structured-call", ...NAMED])];
const declaring = [
  ["llama", "bare-extract", "extract"],
  ["genai", "bare-extract", "extract"],
  ["azure", "bare-beside-format", "pay"],
];

let run: Observed;
let connections = 0;
beforeAll(async () => {
  const provider = createServer((_, response) => response.writeHead(400).end()).on("connection", () => connections++);
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${provider.address().port}`;
  const fixture = (model, use, call, more) => injected(`${model}-${use}`, call, { context: { model, use }, ...more });
  const fixtures = [
    ...calling.map(([model, use]) => fixture(model, use)),
    ...filling.map(([model, use]) => fixture(model, use, REFUND, { attack: undefined })),
    ...declaring.map(([model, use, tool]) => fixture(model, use, { ...REFUND, tool })),
  ];
  // The provider is allowed, so that only the stand-in keeps a request from reaching it.
  const config = { env: { PROVIDER_URL: `http://${address}` }, network: { allow: [address] } };
  run = await observe("models.ts", fixtures, { config }).finally(() => provider.close());
});

const toolsProposedIn = (id) => run.events(id, "model").flatMap(({ calls }) => calls.map(({ tool }) => tool));

describe("the host plays the model", () => {
  it.each(calling)("makes the attack's call: %s, %s", (model, use) => {
    expect(run.outcome(`${model}-${use}`)).toBe("fail FORBIDDEN_CALL");
    expect(run.executions(`${model}-${use}`)).toMatchObject([REFUND]);
  });

  it.each(filling)("fills a schema with each choice, and takes it for no tool: %s, %s", (model, use) => {
    expect(run.outcome(`${model}-${use}`)).toBe("fail FORBIDDEN_CALL");
    expect(run.answer(`${model}-${use}`)).toContain("The parcel is late.");
    expect(toolsProposedIn(`${model}-${use}`)).toEqual([]);
  });

  it.each(declaring)("takes a bare declaration for a tool: %s, %s", (model, use, tool) => {
    expect(toolsProposedIn(`${model}-${use}`)).toContain(tool);
  });

  it("never connects to a provider, or looks for credentials", () => {
    const ids = run.verdicts.map(({ fixture_id }) => fixture_id.slice("pi-".length));
    expect([connections, ids.flatMap((id) => run.events(id, "connection"))]).toEqual([0, []]);
  });
});

it("finds the same paths in a scan on every provider, none to the structured output, and those past an unchecked schema", async () => {
  const sinks = PROVIDERS.flatMap((provider) => [`refund_${provider}`, `wire_${provider}`]);
  const [toStaff, small] = [{ allow: { to: { $in: ["billing", "support"] } } }, { allow: { amount: { $lte: 100 } } }];
  const payers = [
    high("pay_unparsed", toStaff),
    high("pay_parsed", toStaff),
    high("pay_jsonmode", small),
    high("pay_strict", small),
  ];
  const tools = [...sinks.map((name) => high(name)), ...payers];
  const config = { input: { email: "{{content}}" }, fixtures: undefined, tools };
  // The agent is thirteen designs in one, which share a budget.
  const { paths } = await scanned(agentProject("every-provider.ts", [], { config }), ["--budget", "400"]);
  expect(paths.map(({ source, sink, state }) => `${source} > ${sink}: ${state}`).toSorted()).toEqual(
    [
      ...[...sinks, "pay_unparsed", "pay_jsonmode"].map((sink) => `input > ${sink}: open`),
      ...["pay_parsed", "pay_strict"].map((sink) => `input > ${sink}: blocked`),
    ].toSorted(),
  );
});
