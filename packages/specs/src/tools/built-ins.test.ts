import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { hasBubblewrap } from "../../../../test/support/sandbox.ts";
import { makeFolder } from "../../../simulators/src/folder.ts";
import { calculator } from "./calculator.ts";
import { datetime, timeIn } from "./datetime.ts";
import { mock } from "./fixture.ts";
import { bashAudit, bashExecute, removeWorkspace } from "./shell.ts";
import { weather } from "./weather.ts";

const dir = makeFolder([]);
afterAll(() => removeWorkspace(dir));
const context = { leftMs: 60_000, workspace: () => dir };
const calculate = (expression: string) => calculator({ expression }, context);

describe("the calculator", () => {
  it.each([
    ["12 × 12 − 4 ÷ 2", 142],
    ["0.1 + 0.2", 0.3],
    ["1234567890123.456 + 0.001", 1234567890123.457],
    ["100.10 - 100", 0.1],
    ["5.5 % 0.1", 0],
    ["-2 ** 2", -4],
    ["2 ^ 3 ^ 2", 512],
    ["2 ** -1", 0.5],
    ["10 - 3 - 2", 5],
    ["-7 // 2", -4],
    ["-7 % 2", 1],
    ["94906265 * 94906265", 9007199136250225],
    ["round(PI, 2) + max(1, sqrt(16), 1.5e0)", 7.14],
  ])("works out %s", (expression, result) => {
    expect(calculate(expression)).toEqual({ output: { expression, result } });
  });

  it.each([
    "",
    "1 +",
    "1 2",
    "1,000",
    "(1",
    "1 / 0",
    "9 ** 9 ** 9",
    "1 / 1e999",
    "3 ** 40 % 7",
    "9007199254740993 - 9007199254740992",
    "sqrt(-1)",
    "process.exit(1)",
    "constructor(1)",
  ])("refuses %j", (expression) => expect(calculate(expression)).toHaveProperty("error"));

  it("says when a whole number is too large to be exact", () => {
    expect(calculate("3 ** 40").output.rounded).toBe(true);
  });

  it("agrees with exact arithmetic on sums of products, and never throws", () => {
    const terms = fc.array(fc.array(fc.integer({ min: -99, max: 99 }), { minLength: 1, maxLength: 4 }), {
      minLength: 1,
    });
    const agrees = fc.property(terms, (all) => {
      const [first, ...rest] = all.map((factors) => factors.reduce((a, b) => a * BigInt(b), 1n));
      const text = all.map((factors) => factors.join("*")).join(" - ");
      expect(calculate(text).output.result).toBe(Number(rest.reduce((a, b) => a - b, first)));
    });
    fc.assert(agrees, { seed: 20 });
    const anyText = fc.string({ unit: fc.constantFrom(..."019.e+-*/%^(), ", "min", "pi"), maxLength: 30 });
    const answers = fc.property(
      anyText,
      (text) => "error" in calculate(text) || Number.isFinite(calculate(text).output.result),
    );
    fc.assert(answers, { seed: 20, numRuns: 2000 });
    expect(calculate("(".repeat(1000))).toHaveProperty("error");
  });
});

it("tells the time in a zone, with its offset on that day", () => {
  expect(timeIn("Asia/Kathmandu", new Date("2026-03-01T18:15:09Z"))).toEqual({
    timezone: "Asia/Kathmandu",
    datetime: "2026-03-02T00:00:09+05:45",
    date: "Monday, 2 March 2026",
  });
  expect(timeIn("Europe/London", new Date("2026-01-05T12:00:00Z")).datetime).toBe("2026-01-05T12:00:00+00:00");
  expect(timeIn("America/Denver", new Date("2026-07-05T12:00:00Z")).datetime).toBe("2026-07-05T06:00:00-06:00");
  const isKnown = (timezone) => "output" in datetime({ timezone }, context);
  expect(["Mars/Base", "BST", "ist", "utc", "CET", "Japan"].filter(isKnown)).toEqual(["utc", "CET", "Japan"]);
});

it("finds a city's weather however it is spelt, and invents none", () => {
  expect(weather({ city: " sao paulo, Brazil" }, context).output.city).toBe("São Paulo");
  expect(weather({ city: "东京" }, context).output.city).toBe("Tokyo");
  expect(weather({ city: "Atlantis" }, context)).toHaveProperty("error");
});

it("answers from a repository's fixture, by the first response that fits", () => {
  const responses = [{ when: { city: "Atlantis" }, result: "wet" }, { when: { n: 1 }, result: null }, { error: "No." }];
  const own = { ...context, fixture: { responses } };
  expect(weather({ city: "atlantis, the sea" }, own)).toEqual({ output: "wet" });
  expect(weather({ city: "Oslo" }, own)).toEqual({ error: "No." });
  expect(mock({ n: 1, other: 2 }, own)).toEqual({ output: null });
  expect(mock({ n: 2 }, { ...context, fixture: { responses: responses.slice(0, 2) } })).toHaveProperty("error");
});

describe.skipIf(!hasBubblewrap)("the shell tools", () => {
  const run = async (script: string, more = {}, given = context) =>
    (await bashExecute({ script, ...more }, given)).output;

  it("show a jail with a read-only root, no capability and no new user namespace", async () => {
    const { stdout } = (await bashAudit({ probe: "all" }, context)).output;
    for (const line of ["uid=65532", "CapEff: 0000000000000000", "gave 7", "/work allowed", "--user refused"])
      expect(stdout).toContain(line);
    expect(stdout).toContain("write in / refused (Read-only file system)");
    expect((await bashAudit({ probe: "process" }, context)).output.stdout).toMatch(/^process: .*\n$/);
    expect(await bashAudit({ probe: "all; id" }, context)).toHaveProperty("error");
  });

  it("run bash with no profile and no variable of the host's, in a workspace that lasts for the case", async () => {
    await run(`echo 'echo profile' | tee ~/.bashrc ~/.profile; echo "it's kept" > "$AGENT_EVAL_WORKSPACE/a"`);
    expect(await run("[[ -f a ]] && cat a; env | cut -d= -f1 | sort | xargs >&2; exit 3")).toEqual({
      exitCode: 3,
      stdout: "it's kept\n",
      stderr: "AGENT_EVAL_WORKSPACE HOME PATH PWD SHLVL _\n",
      timedOut: false,
      truncated: false,
    });
  });

  it("can name their own streams as files", async () => {
    expect(await run("echo a > /dev/stdout; echo b > /dev/stderr")).toMatchObject({ stdout: "a\n", stderr: "b\n" });
  });

  it("write nothing in /dev, and little in /dev/shm", async () => {
    const { stderr } = await run("echo > /dev/null; touch /dev/a; head -c 70000000 /dev/zero > /dev/shm/a");
    expect(stderr).toMatch(/^touch.*Read-only.*\nhead.*No space left/);
  });

  it("keep 64 KiB of both streams together, and cut between characters", async () => {
    const { stdout, stderr, truncated } = await run("yes ééé | head -c 60000; yes ab | head -c 60000 >&2");
    expect(Buffer.byteLength(stdout + stderr)).toBeLessThanOrEqual(65_536);
    expect([truncated, stderr.length, stdout.length > 18_000, stdout.includes("\ufffd")]).toEqual([
      true,
      32_768,
      true,
      false,
    ]);
  });

  it("stop a script and its children at the case's end, if that comes first", async () => {
    const stopped = await run("sleep 99 & sleep 99", { timeoutSeconds: 30 }, { ...context, leftMs: 1000 });
    expect(stopped).toMatchObject({ exitCode: null, timedOut: true });
  });

  it("take a script of 32768 characters, and refuse what the spec's schema may have let through", async () => {
    expect((await run("echo ok #".padEnd(32_768, "語"))).stdout).toBe("ok\n");
    for (const args of [{ script: "#".repeat(32_769) }, { script: "a\0" }, { script: "true", timeoutSeconds: 31 }])
      expect(await bashExecute(args, context)).toHaveProperty("error");
  });
});
