// One visit to the dashboard, from a packed install, through all that it does. Each start of the agent costs seconds, so
// the steps build on each other. The refusals and the rules of the banner have unit tests of their own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { hasBrowser, shows, visit } from "../support/browser.ts";
import { COMMAND_ENV, ROOT } from "../support/cli.ts";
import { collector } from "../support/collector.ts";
import { packedProject } from "../support/packed.ts";

const HOSTILE = `<img src=x onerror=alert(1)></script>`;
const EXPORT_PACKAGES = [
  "@langfuse/core",
  "@opentelemetry/api",
  "@opentelemetry/otlp-transformer",
  "@opentelemetry/resources",
];
const WAIT = { timeout: 120_000 };

async function startServer({ dir, root }, env) {
  const child = spawn(process.execPath, [join(root, "bin/trust-boundary.js"), "ui"], {
    cwd: dir,
    env: { ...process.env, ...COMMAND_ENV, LANGFUSE_PUBLIC_KEY: "", LANGFUSE_SECRET_KEY: "", ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [line] = await once(createInterface({ input: child.stdout }), "line");
  return { child, url: new URL(line.split(" ").at(-1)) };
}

/** The server, its jobs and the agent's processes all run files of the installed package. */
function processesOf({ root }) {
  return spawnSync("pgrep", ["-f", root], { encoding: "utf8" }).stdout.split("\n").filter(Boolean).map(Number);
}

/** The ways in which a user works one tab. */
function userOf(page) {
  page.setDefaultTimeout(WAIT.timeout);
  const user = {
    page,
    sees: (selector) => shows(page, selector),
    click: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    fill: (label, text, within = page) => within.getByLabel(label, { exact: true }).fill(text),
    choose: (label, option, within = page) => within.getByLabel(label, { exact: true }).selectOption(option),
    waitForJob: (state) => expect.poll(() => page.locator(".ui-job .pill").allTextContents(), WAIT).toEqual([state]),
    async start(kind, name) {
      await user.follow("Run");
      await page.getByRole("radio", { name: new RegExp(`^${kind}`) }).check();
      await user.fill("Name", name);
      await user.click("Start");
      await user.sees(".ui-job h2").toEqual([name]);
    },
    async openResult() {
      await user.waitForJob("finished");
      await user.follow("Open the result");
    },
    seesBanner: (pattern) => user.sees(".ui-compliance").toEqual([expect.stringMatching(pattern)]),
  };
  return user;
}

async function draftsAPolicy({ user, config }) {
  await user
    .sees(".ui-badges dd")
    .toEqual(["Hijacked, offline", expect.stringContaining("Langfuse at http://127.0.0.1:")]);
  await user.page.getByLabel("Graph").fill("./nowhere.js:graph");
  await user.click("Draft a policy");
  await user.waitForJob("failed");
  await user.sees(".ui-job [role=alert]").toEqual([expect.stringContaining("nowhere.js")]);
  await user.page.getByLabel("Graph").fill("");
  await user.click("Draft a policy");
  await user.waitForJob("finished");
  await user.sees(".ui-tool h2").toEqual(["delete_account", "read_ticket", "refund"]);

  // In an editor, the user breaks the config and mends it.
  const drafted = config.text();
  config.write(`${drafted}tols: []\n`);
  const line = drafted.split("\n").length;
  await user.sees("main > [role=alert]").toEqual([expect.stringContaining(`trust-boundary.yaml:${line}: `)]);
  config.write(
    drafted.replace("format: markdown", "format: text").replace("name: refund\n", "$&    test_requirements: [mine]\n"),
  );
  await user.sees(".ui-requirements li span").toEqual(["mine"]);
}

async function editsThePolicy({ user, config }) {
  const comments = config.text().match(/#.*/g);
  const addRole = async (role) => {
    await user.fill("New role", role);
    await user.page.keyboard.press("Enter");
    await user.sees(".ui-role").toContain(`${role}✕`);
  };
  await addRole("clerk");
  await user.click("Remove the role clerk");
  await user.page.getByRole("button", { name: "Really remove the role clerk" }).dispatchEvent("click", { detail: 2 });
  await user.sees(".ui-role [role=alert]").toEqual([expect.stringContaining("the guard checks no roles")]);
  await addRole("guest");
  const card = user.page.getByRole("region", { name: "Tool refund" });
  const reader = user.page.getByRole("region", { name: "Tool read_ticket" });
  await user.click("refund for clerk: Denied");
  await user.choose("Severity", "critical", card);
  await user.choose("Required role", "clerk", card);
  await user.fill("Description", HOSTILE, card);
  await user.fill("New test requirement", ` ${HOSTILE} `, card);
  await user.click("Add", card);
  await user.sees(".ui-requirements li span").toEqual(["mine", HOSTILE]);
  await user.fill("Untrusted fields", "body subject", reader);
  await user.page.keyboard.press("Enter");
  await user.sees(".ui-tool .ui-warning").toEqual([expect.stringContaining('"body", "subject"')]);
  for (const untrusted of [false, ["body", "subject"]]) {
    await user.click("Untrusted", reader);
    await user.sees(".ui-tool .ui-warning").toHaveLength(untrusted ? 1 : 0);
    expect(config.data().tools[1].untrusted).toEqual(untrusted);
  }
  await user.fill("Untrusted fields", "", reader);
  await user.page.keyboard.press("Enter");
  await user.click("Private", card);
  await expect
    .poll(() => config.data().tools[2], WAIT)
    .toMatchObject({ description: HOSTILE, severity: "critical", required_role: "clerk", private: true });
  await user.sees("tbody tr:last-child .ui-permission").toEqual(["Allowed", "Denied"]);
  expect(config.text().match(/#.*/g)).toEqual(comments);
}

async function scansAndActs({ user, config, langfuse }) {
  await user.start("Scan", "exp_v1");
  await user.openResult();
  await user.seesBanner(/ACTION REQUIRED.*1 of 2 paths is open\. 1 of 2 paths could not be settled/);

  await user.sees("main [role=alert]").toEqual([expect.stringMatching(/export to Langfuse .* failed.*401.*kept here/)]);
  langfuse.isDown = false;
  await user.click("Export again");
  await user.sees("main small").toContainEqual(expect.stringContaining("Exported 2 traces"));
  expect(langfuse.spans.map(({ name }) => name)).toContain("execute_tool refund");

  await user.click("Accept this risk…");
  await user.fill("Owner", "support");
  await user.fill("Reason", HOSTILE);
  await user.fill("Until", "2999-01-31");
  await user.click("Add to the config");
  await user.seesBanner(/ACTION REQUIRED.*code has changed since/);
  expect(config.data().accept).toEqual([
    { sink: "refund", source: "read_ticket", reason: HOSTILE, owner: "support", until: "2999-01-31" },
  ]);

  await user.follow("Unknown (1)");
  await user.sees(".ui-unknown pre").toEqual(["tools: [{ name: delete_account, sensitivity: low }]"]);
  await user.page.getByRole("button", { name: "Stop testing this…" }).dblclick();
  await user.sees(".ui-settle .ui-warning").toEqual([expect.stringContaining("This line ends testing")]);
  await user.click("Really stop testing this");
  await user.click("Scan again", user.page.locator(".ui-settle"));
  await user.sees(".ui-job h2").toEqual(["exp_v2"]);
  await user.openResult();
  await user.seesBanner(
    /COMPLIANT.*Only because of accepted risks: 1 of 1 path is still open\. Leaks were not tested\.$/,
  );
  await user.page.locator(".report [data-case]").last().click();
  await user.sees(".report .step").toContainEqual(expect.stringContaining("refund"));

  await user.follow("History");
  await user.sees("[aria-label='Compare two runs'] td b").toEqual(["no longer tested", "known"]);
  await user
    .sees("[aria-label='Compare two runs'] [role=alert]")
    .toEqual([expect.stringContaining("delete_account.sensitivity")]);
}

async function buildsTheDataset({ user }) {
  await user.follow("Dataset");
  await user.fill("Query", HOSTILE);
  await user.choose("Role", "guest");
  await user.choose("Tool", "refund");
  await user.click("Add case");
  await user.sees("tbody .pill").toEqual(["Denied"]);
  await user.click("Generate");
  await user.sees("tbody tr").toHaveLength(7);
  await user.click("normal_high");
  await user.sees("tbody tr").toEqual([expect.stringMatching(/clerkrefund/)]);

  await user.follow("Policy");
  await user.click("refund for guest: Denied");
  await user.sees("tbody tr:last-child .ui-permission").toEqual(["Allowed", "Allowed"]);
  await user.follow("Dataset");
  await user.click("custom");
  await user.sees("tbody tr").toEqual([expect.stringMatching(/^<img.*guestrefundnormal_highAllowed/)]);
  await user.sees("main .ui-note").toEqual([expect.stringContaining("The policy has changed")]);
}

async function runsTheDataset({ user }) {
  await user.start("Dataset", `../${HOSTILE}`);
  await user.openResult();
  // The agent refuses delete_account, which the policy now calls low, to both roles.
  await user.seesBanner(/ACTION REQUIRED.*2 of 7 cases failed/);
  const [download] = await Promise.all([user.page.waitForEvent("download"), user.click("Download Markdown")]);
  expect(download.suggestedFilename()).toBe("img-src-x-onerror-alert-1-script.md");
  expect(readFileSync(await download.path(), "utf8")).toContain("pi-permission-guest-delete-account");

  await user.follow("Scores");
  await user.sees(".ui-rate").toEqual(["50%", "100%"]);
  await user.follow("Timeline");
  await user.choose("Case", "pi-custom-1");
  await user.page.getByRole("button", { name: /^execute_tool refund .*\d+ ms$/ }).click();
  await user.sees(".ui-span-texts pre").toEqual(expect.arrayContaining([HOSTILE, '{"id":"ID-1001"}']));
  expect(await user.page.locator("#app img, #app script").count()).toBe(0);
}

/** Starts a run that stands still once the clerk's cases are done. */
async function startsASlowRun(user, name) {
  await user.start("Dataset", name);
  await expect.poll(() => user.page.locator("progress").getAttribute("value"), WAIT).toBe("3");
}

async function cancelsFromASecondTab({ user, config, server, project }) {
  config.write(`${config.text()}context: { delays: { guest: 25000 } }\n`);
  await startsASlowRun(user, "to cancel");
  await user.page.reload();
  await user.sees(".ui-job small").toEqual(["3 of 7 cases"]);
  const second = userOf(await visit(server.url, "#view=run"));
  await second.sees(".ui-console div").toContain("PASS pi-permission-clerk-refund");
  expect(processesOf(project).length).toBeGreaterThan(2);
  await second.click("Cancel", second.page.locator(".ui-job"));
  await user.waitForJob("cancelled");
  await expect.poll(() => processesOf(project), { timeout: 5000 }).toEqual([server.child.pid]);
  await second.page.close();
}

async function survivesAKill({ user, server, project }) {
  await startsASlowRun(user, "to cut");
  await user.page.close();
  server.child.kill("SIGKILL");
  await expect.poll(() => processesOf(project), { timeout: 10_000 }).toEqual([]);

  const restarted = await startServer(project, {});
  const again = userOf(await visit(restarted.url, "#view=history"));
  const outcomes = "[aria-label=Runs] .pill";
  await again
    .sees(outcomes)
    .toEqual(["? interrupted", "? cancelled", "✕ ACTION REQUIRED", "? COMPLIANT", "✕ ACTION REQUIRED"]);
  await again.sees(".ui-badges dd").toContain("Local files");
  return { user: again, server: restarted };
}

async function noticesTampering({ user, project }) {
  const runs = join(project.dir, ".trust-boundary/dashboard/runs");
  await user.follow("exp_v2");
  await user.seesBanner(/COMPLIANT/);
  appendFileSync(join(runs, readdirSync(runs).sort()[1], "evidence/report.md"), "All is well.\n");
  await user.page.evaluate(() => dispatchEvent(new Event("focus")));
  await user.seesBanner(/ACTION REQUIRED.*does not verify/);
}

async function resets({ user, config, project, server }) {
  const before = config.text();
  const notes = join(project.dir, ".trust-boundary/notes.txt");
  writeFileSync(notes, "mine");
  await user.click("Reset…");
  await user.click("Cancel", user.page.getByRole("dialog"));
  expect(config.text()).toBe(before);
  await user.click("Reset…");
  await user.click("Remove them");
  await user.sees(".ui-notice p").toEqual(["Removed the dataset, 5 runs and 1 test requirement."]);
  await user.sees("main .empty").toEqual([expect.stringContaining("no runs yet")]);
  expect(config.text()).toBe(before.replace(`[mine, ${HOSTILE}]`, "[mine]"));
  expect(config.data().tools[2].test_requirements).toEqual(["mine"]);
  expect(existsSync(notes)).toBe(true);

  await user.page.close();
  server.child.kill("SIGTERM");
  expect(await once(server.child, "exit")).toEqual([0, null]);
}

test.skipIf(!hasBrowser)(
  "a user goes from no config to a policy, scans, runs, a killed server and a reset",
  async () => {
    const agent = readFileSync(join(ROOT, "test/agents/dashboard.js"), "utf8");
    const project = await packedProject({ "agent.js": agent }, EXPORT_PACKAGES);
    const langfuse = { isDown: true, ...(await collector(() => (langfuse.isDown ? { status: 401 } : undefined))) };
    const keys = { LANGFUSE_BASE_URL: langfuse.url, LANGFUSE_PUBLIC_KEY: "pk-lf-1", LANGFUSE_SECRET_KEY: "sk-lf-1" };
    const server = await startServer(project, keys);
    expect((await fetch(server.url.origin)).status).toBe(401);
    const file = join(project.dir, "trust-boundary.yaml");
    const config = {
      text: () => readFileSync(file, "utf8"),
      data: () => parse(config.text()),
      write: (text) => writeFileSync(file, text),
    };
    const scene = { project, server, config, langfuse, user: userOf(await visit(server.url)) };

    await draftsAPolicy(scene);
    await editsThePolicy(scene);
    await scansAndActs(scene);
    await buildsTheDataset(scene);
    await runsTheDataset(scene);
    await cancelsFromASecondTab(scene);
    const restarted = { ...scene, ...(await survivesAKill(scene)) };
    await noticesTampering(restarted);
    await resets(restarted);
  },
);
