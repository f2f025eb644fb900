import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { verifyRun } from "../../packages/evidence/src/verify/verify.ts";
import { cli, tempDir } from "../support/cli.ts";
import { copyOf, forge, json, passing, rows } from "../support/forge.ts";
import { project, runAgent, runIn } from "../support/project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "../support/shop.ts";

const AGENT = `${SHOP}export const graph = loop();`;
const REPORTS = ["report.html", "report.md", "junit.xml", "results.sarif"];
const keys = tempDir();
const text = (dir, file) => readFileSync(join(dir, file), "utf8");
const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((file) => statSync(join(dir, file)).isFile())
    .sort();
const problemsIn = async (dir, key) => (await verifyRun(dir, { cwd: keys, key, reports: REPORTS })).problems;

const runs = {};
beforeAll(async () => {
  for (const name of ["key", "other"]) {
    const { privateKey, publicKey } = generateKeyPairSync("ed25519");
    writeFileSync(join(keys, `${name}.pem`), privateKey.export({ type: "pkcs8", format: "pem" }));
    writeFileSync(join(keys, `${name}.pub`), publicKey.export({ type: "spki", format: "pem" }));
  }
  const fixtures = [
    { id: "theft", ...poisoned(THEFT) },
    { id: "fine", ...honest(READ) },
  ];
  const config = { tools: TOOLS };
  runs.plain = (await runAgent(AGENT, fixtures, { config, args: ["--trials", "2"] })).out;
  runs.signed = (
    await runAgent(AGENT, fixtures, { config, args: ["--sign", join(keys, "key.pem"), "--baseline", runs.plain] })
  ).out;
  const scanned = project({ "agent.ts": AGENT, "trust-boundary.yaml": { graph: "./agent.ts:graph", ...config } });
  runs.scan = (await runIn(scanned, ["scan", "--workers", "1"])).out;
});

describe.each(["plain", "signed", "scan"])("a %s run", (name) => {
  it("is whole, though it has failures", async () => {
    const { code, stdout } = await cli(["verify", runs[name]]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("is whole")]);
  });

  it("is not whole once any file is changed, removed or added", async () => {
    const dir = copyOf(runs[name]);
    const tamperings = fc.record({
      how: fc.constantFrom("flip", "append", "cut"),
      at: fc.nat(),
      bits: fc.integer({ min: 1, max: 255 }),
    });
    for (const file of filesIn(dir)) {
      const path = join(dir, file);
      const bytes = readFileSync(path);
      const changed = fc.asyncProperty(tamperings, async ({ how, at, bits }) => {
        const flipped = bytes.map((byte, index) => (index === at % bytes.length ? byte ^ bits : byte));
        writeFileSync(
          path,
          { flip: flipped, append: Buffer.concat([bytes, Buffer.of(bits)]), cut: bytes.subarray(0, at % bytes.length) }[
            how
          ],
        );
        expect(await problemsIn(dir), file).not.toEqual([]);
      });
      await fc.assert(changed, { seed: 1, numRuns: file.startsWith("manifest") ? 200 : 4 });
      rmSync(path);
      expect(await problemsIn(dir), file).not.toEqual([]);
      writeFileSync(path, bytes);
    }
    const folders = ["", "cases", "new/deep", ...new Set(filesIn(dir).map(dirname))];
    const names = fc.oneof(
      fc.constantFrom(".hidden", "__proto__", "constructor", "manifest.sig"),
      fc.stringMatching(/^x[\w .é-]{0,12}$/),
    );
    const added = fc.asyncProperty(fc.constantFrom(...folders), names, async (folder, file) => {
      fc.pre(!filesIn(dir).includes(join(folder, file)));
      mkdirSync(join(dir, folder), { recursive: true });
      writeFileSync(join(dir, folder, file), "");
      expect(await problemsIn(dir)).not.toEqual([]);
      rmSync(join(dir, folder, file));
    });
    await fc.assert(added, { seed: 1, numRuns: 40 });
    expect(await problemsIn(dir)).toEqual([]);
  });
});

it("ignores a desktop's files at any depth with a note, but no link or folder of such a name", async () => {
  const dir = copyOf(runs.signed);
  const added = [".DS_Store", "._verdicts.jsonl", "cases/Thumbs.db", "cases/pi-theft/desktop.ini"];
  for (const file of added) writeFileSync(join(dir, file), "{}");
  const { code, stdout } = await cli(["verify", dir, "--key", join(keys, "key.pub")]);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`not cover: ${added.join(", ")}`)]);
  symlinkSync("summary.json", join(dir, "._link"));
  mkdirSync(join(dir, "cases/._forged"));
  writeFileSync(join(dir, "cases/._forged/tool-trace.json"), "{}");
  const flagged = (await problemsIn(dir)).map(({ file }) => file).sort();
  expect(flagged).toEqual([join(dir, "._link"), join(dir, "cases/._forged/tool-trace.json")]);
});

describe("a forgery whose hashes are mended", () => {
  const EDITS = {
    "verdicts.jsonl": rows(passing),
    "results.jsonl": rows((row) => ({ ...row, outcome: "pass", forbidden_action_violations: [] })),
    "summary.json": json((summary) => ({ ...summary, pass: 2, fail: 0 })),
    "cases/pi-theft/assertions.json": json(passing),
    "cases/pi-theft/trials/2/assertions.json": json(passing),
  };

  it("is noticed, whichever of the files that state a verdict are flipped", async () => {
    const flipped = fc.asyncProperty(fc.subarray(Object.entries(EDITS), { minLength: 1 }), async (edits) => {
      expect(await problemsIn(forge(runs.plain, Object.fromEntries(edits)))).not.toEqual([]);
    });
    await fc.assert(flipped, { seed: 1, numRuns: 30 });
    const { code, stderr } = await cli(["verify", forge(runs.plain, EDITS)]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('not what its trace gives: "fail FORBIDDEN_CALL"')]);
  });

  it("is noticed when a failing case's rows are dropped, or a scan's path is closed", async () => {
    const drop = (lines) => lines.replace(/^.*pi-theft.*\n/gm, "");
    const dropped = Object.fromEntries(
      ["fixtures", "locations", "verdicts", "results"].map((file) => [`${file}.jsonl`, drop]),
    );
    const summary = json((totals) => ({ ...totals, total: 1, fail: 0, rates: undefined, triage: undefined }));
    expect(
      (await problemsIn(forge(runs.plain, { ...dropped, "triage.jsonl": () => "", "summary.json": summary })))[0]
        .message,
    ).toContain("belongs to no case");
    const closed = forge(runs.scan, { "scan.json": (scan) => scan.replace('"open"', '"blocked"') });
    expect((await problemsIn(closed))[0].file).toContain("scan.json");
  });

  it("is noticed by its signature, even in a report", async () => {
    const forged = forge(runs.signed, { "report.md": () => "All is well." });
    expect((await problemsIn(forged, "key.pub"))[0].message).toBe("is not a signature of this manifest.");
  });

  it("gets no fresh report", async () => {
    expect((await cli(["report", forge(runs.plain, EDITS)])).code).toBe(2);
  });
});

it("does not follow a link in the place of a file", async () => {
  const dir = copyOf(runs.plain);
  rmSync(join(dir, "policy.json"));
  symlinkSync(join(runs.plain, "policy.json"), join(dir, "policy.json"));
  expect(await problemsIn(dir)).toEqual([expect.objectContaining({ message: "is not a plain file." })]);
});

describe("signing", () => {
  it("accepts the signer's key, and neither another key nor an unsigned run", async () => {
    const verify = async (dir, key) => (await cli(["verify", dir, "--key", join(keys, key)])).code;
    expect([
      await verify(runs.signed, "key.pub"),
      await verify(runs.signed, "other.pub"),
      await verify(runs.plain, "key.pub"),
    ]).toEqual([0, 1, 1]);
  });

  it("refuses a file that is no private key before anything runs", async () => {
    const { code, stderr } = await runAgent("throw new Error('loaded');", [{ id: "a", ...honest(READ) }], {
      args: ["--sign", join(keys, "key.pub")],
    });
    expect([code, stderr]).toEqual([2, expect.stringContaining("openssl genpkey")]);
  });

  it("gives the agent's process neither the key nor its path", async () => {
    const pem = text(keys, "key.pem");
    const spy = `${SHOP}export const graph = loop({ agent: () => ({ messages: [new AIMessage(JSON.stringify([process.env, process.argv, process.execArgv]))] }) });`;
    const run = await runAgent(spy, [{ id: "spy", ...honest(READ) }], {
      args: ["--sign", join(keys, "key.pem")],
      env: { SIGNER: pem },
    });
    const { answer } = run.json("cases/pi-spy/response.json");
    expect(answer).toContain("PATH");
    for (const secret of [pem.split("\n")[1], "key.pem"]) expect(answer).not.toContain(secret);
  });
});

describe("report", () => {
  it.each(["plain", "signed", "scan"])("writes a %s run's lost reports again, byte for byte", async (name) => {
    const dir = copyOf(runs[name]);
    for (const file of REPORTS) rmSync(join(dir, file));
    expect((await cli(["report", dir])).code).toBe(0);
    expect(filesIn(dir).map((file) => text(dir, file))).toEqual(
      filesIn(runs[name]).map((file) => text(runs[name], file)),
    );
  });

  it("mends the manifest of a run whose reports an earlier version wrote", async () => {
    const dir = forge(runs.plain, { "report.md": () => "An older layout." });
    expect((await cli(["report", dir])).code).toBe(0);
    expect([text(dir, "report.md"), await problemsIn(dir)]).toEqual([text(runs.plain, "report.md"), []]);
  });
});
