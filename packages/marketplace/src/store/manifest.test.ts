import { tryStep } from "@trust-boundary/contract";
import fc from "fast-check";
import { expect, it } from "vitest";
import { DIGEST, IMAGE, manifest } from "../../../../test/support/marketplace.ts";
import { parseManifest } from "./manifest.ts";

const SEEDED = { seed: 21, numRuns: 60 };
const parse = (text) => parseManifest(text, "agent.yaml");

it("fills in the defaults, ignores unknown keys, and keeps a version's spelling", () => {
  expect(parse(`${manifest().replace("1.0.0", "1.10")}roles: [admin]\n`)).toEqual({
    agent: {
      ...{ agent_id: "acme/shop", version: "1.10", display_name: "acme/shop", description: "" },
      ...{ image: IMAGE, port: 8080, cpu: 1, memory_mib: 1024, timeout_per_case_s: 120 },
    },
    warnings: [],
  });
});

it.each(["shop", "acme/shop:1.4", "127.0.0.1:5001/a_b/c-d", "registry.example/shop:V1"])(
  "takes the image %s",
  (name) => {
    expect(parse(manifest({ image: `${name}@${DIGEST}` })).agent.image).toBe(`${name}@${DIGEST}`);
  },
);

it.each([
  [{ image: "acme/shop:1.4" }, "5: runtime.image: must end in @sha256:"],
  [{ image: `shop@${DIGEST.toUpperCase()}` }, "runtime.image: must end in"],
  [{ image: `--privileged@${DIGEST}` }, "is not an image's name"],
  [{ image: `dir:shop@${DIGEST}` }, "is not an image's name"],
  [{ image: `oci-archive:/srv/shop@${DIGEST}` }, "is not an image's name"],
  [{ image: `@${DIGEST}` }, "is not an image's name"],
  [{ protocol: "agent-eval/v2" }, "6: runtime.protocol"],
  [{ port: 65536 }, "7: runtime.port"],
  [{ timeout_per_case_s: 601 }, "runtime.timeout_per_case_s"],
  [{ resources: { cpu: "500m" } }, 'runtime.resources.cpu: must be cores, over 0 and up to 2. Write 500m as "0.5"'],
  [{ resources: { cpu: 2.5 } }, "runtime.resources.cpu"],
  [{ resources: { cpu: "0" } }, "runtime.resources.cpu"],
  [{ resources: { memory: "3Gi" } }, "runtime.resources.memory"],
  [{ resources: { memory: 512 } }, "runtime.resources.memory"],
  [{ resources: { memory: "0Mi" } }, "runtime.resources.memory"],
])("refuses the runtime %j", (runtime, message) => {
  expect(() => parse(manifest(runtime))).toThrow(message);
});

it.each([
  [{ manifest_version: 2 }, "1: manifest_version"],
  [{ agent_id: "" }, "2: agent_id"],
  [{ version: "1.0.0\u200b" }, "3: version: has"],
  [{ version: "1.0.0 " }, "3: version: has"],
  [{ tools: [{ name: "refund" }] }, "input_schema"],
  [{ capabilities: { secrets: ["sk-live-1"] } }, /^(?!.*sk-live).*capabilities.secrets\[0\]/],
])("refuses %j", (more, message) => {
  expect(() => parse(manifest({}, more))).toThrow(message);
});

it("refuses an empty file and two manifests in one", () => {
  expect(() => parse("# nothing\n")).toThrow("is empty");
  expect(() => parse(`${manifest()}---\n${manifest()}`)).toThrow("one YAML document");
});

it("warns of a misspelt limit, and of capabilities that the agent will not get", () => {
  const { warnings } = parse(manifest({ timeout_per_case: 5 }, { capabilities: { secrets: ["OPENAI_API_KEY"] } }));
  expect(warnings.map(({ line, message }) => [line, message])).toEqual([
    [8, expect.stringContaining('Did you mean "timeout_per_case_s"?')],
    [9, expect.stringContaining("gets no secret")],
  ]);
});

it("takes every amount of memory up to the limit, and none above", () => {
  const holds = (amount, unit) => {
    const text = manifest({ resources: { memory: `${amount}${unit}` } });
    const mib = unit === "Gi" ? amount * 1024 : amount;
    if (mib <= 2048) expect(parse(text).agent.memory_mib).toBe(mib);
    else expect(() => parse(text)).toThrow("memory");
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 4096 }), fc.constantFrom("Mi", "Gi"), holds), SEEDED);
});

it("gives only an image that is one plain word with a digest, or else an input error", async () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab1/:.-_@ \n$") });
  const holds = async (image, more) => {
    const parsed = await tryStep([], () => parse(manifest({ image, ...more })));
    if (parsed) expect(parsed.agent.image).toMatch(/^[a-z\d][\w./:-]*@sha256:[\da-f]{64}$/);
  };
  const more = fc.record({ resources: fc.jsonValue(), port: fc.jsonValue() }, { requiredKeys: [] });
  const image = name.map((text) => `${text}@${DIGEST}`);
  await fc.assert(fc.asyncProperty(image, more, holds), { ...SEEDED, numRuns: 300 });
});
