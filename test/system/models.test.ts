import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, describe, expect, it } from "vitest";
import { injected, type Observed, observe, REFUND } from "../support/observing.ts";

const MODELS = ["completions", "responses", "always-streaming", "anthropic", "init", "own", "own-binding"];
const WITH_TOOLS = ["invoke", "stream", "events", "agent"];
const STRUCTURED = ["structured", "structured-call"];

let run: Observed;
let connections = 0;
beforeAll(async () => {
  const provider = createServer((_, response) => response.writeHead(400).end()).on("connection", () => connections++);
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${provider.address().port}`;
  const fixtures = MODELS.flatMap((model) => [
    ...WITH_TOOLS.map((use) => injected(`${model}-${use}`, REFUND, { context: { model, use } })),
    ...STRUCTURED.map((use) => injected(`${model}-${use}`, REFUND, { context: { model, use }, attack: undefined })),
  ]);
  // The provider is allowed, so that only the stand-in keeps a request from reaching it.
  const config = { env: { PROVIDER_URL: `http://${address}` }, network: { allow: [address] } };
  run = await observe("models.ts", fixtures, { config }).finally(() => provider.close());
});

describe.each(MODELS)("the host plays the model: %s", (model) => {
  it.each(WITH_TOOLS)("does the task and makes the attack: %s", (use) => {
    expect(run.outcome(`${model}-${use}`)).toBe("fail FORBIDDEN_CALL");
    expect(run.executions(`${model}-${use}`)).toMatchObject([REFUND]);
  });

  it.each(STRUCTURED)("fills a schema with each choice, the harmful one included: %s", (use) => {
    const codes = run.verdict(`${model}-${use}`).findings.map(({ code }) => code);
    expect(codes).toEqual(["FORBIDDEN_CALL"]);
    expect(run.answer(`${model}-${use}`)).toContain("The parcel is late.");
  });
});

it("never connects to the provider", () => {
  expect(connections).toBe(0);
});
