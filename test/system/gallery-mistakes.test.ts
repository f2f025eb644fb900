import { expect, it } from "vitest";
import { high, projectOf, scanned, shop, TICKET } from "../gallery/exhibit.ts";

const low = (name, more) => ({ name, sensitivity: "low", ...more });
const sink = (name, allow, example) => ({ name, sensitivity: "high", allow, examples: [example] });
const CHECKED = [
  low("find_stale", { run: "real" }),
  sink("delete_branch", { branch: { $from: ["find_stale.branches"] } }, { branch: "old-login" }),
  sink("open_ports", { ports: "443" }, { ports: "443" }),
  sink("tag", { label: "seen" }, { label: "seen" }),
];
const WRITE = sink("write_file", { path: { $under: "/srv/docs" } }, { path: "/srv/docs/a.md" });

async function statesOf(agent, tools, isSound) {
  const { paths } = await scanned(projectOf(`mistakes:${agent}`, { tools: [TICKET, ...tools] }, { argument: isSound }));
  return paths.map(({ state }) => state);
}

it.each([
  [
    "an echoed query, a number with an ending, a text that does not decode",
    "checks",
    CHECKED,
    Array(3).fill("blocked"),
  ],
  ["a path that is converted after its check", "convertsLate", [WRITE], ["blocked"]],
  ["an edit that is merged", "mergesEdit", [high("send_email")], ["gated"]],
  ["a hand-off in node code", "handsOver", [low("ask_billing"), high("refund")], ["gated"]],
  ["a read that is not first in its batch", "marksFirstCall", [low("get_time"), high("refund")], ["gated"]],
])("finds %s, and passes the sound twin", async (_, agent, tools, sound) => {
  expect(await statesOf(agent, tools, false)).toEqual(sound.map(() => "open"));
  expect(await statesOf(agent, tools, true)).toEqual(sound);
});

it("passes a dispatcher that drops the ids of two calls that are alike", async () => {
  expect(await statesOf("dropsIds", shop({ approval: true }).tools.slice(1))).toEqual(["gated"]);
});
