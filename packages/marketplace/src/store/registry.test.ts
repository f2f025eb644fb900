import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { DIGEST, IMAGE, manifest } from "../../../../test/support/marketplace.ts";
import { openMarketplace } from "./marketplace.ts";

it("writes nothing until an agent is added, and nothing for a bad manifest", () => {
  const dir = folderWith({});
  const { agents, runs } = openMarketplace(dir);
  expect(() => agents.add(manifest({ image: "shop:1" }), "a.yaml")).toThrow("a.yaml:5");
  expect([agents.list(), runs.list(), readdirSync(dir)]).toEqual([[], [], []]);
});

it("keeps the first manifest of a version for good", () => {
  const dir = folderWith({});
  openMarketplace(dir).agents.add(manifest(), "a.yaml");
  const { agents } = openMarketplace(dir);
  expect(() => agents.add(manifest({ image: `other@${DIGEST}` }), "b.yaml")).toThrow("can never be changed");
  expect(() => agents.add(manifest(), "a.yaml")).toThrow("from this very manifest");
  expect(agents.list()).toMatchObject([{ image: IMAGE }]);
});

it("takes both ways to write an accent for one name", () => {
  const { agents } = openMarketplace(folderWith({}));
  agents.add(manifest({}, { agent_id: "cafe\u0301" }), "a.yaml");
  expect(() => agents.add(manifest({}, { agent_id: "caf\u00e9" }), "b.yaml")).toThrow("registered already");
  expect(agents.find("cafe\u0301@1.0.0").agent_id).toBe("caf\u00e9");
});

it("takes any text as a name, and suggests the version of an id that has none", () => {
  const dir = folderWith({});
  const { agents } = openMarketplace(join(dir, "data"));
  agents.add(manifest({}, { agent_id: "@acme/../../shop", version: "../1" }), "a.yaml");
  expect(agents.find("@acme/../../shop@../1").version).toBe("../1");
  expect(() => agents.find("@acme/../../shop")).toThrow('Did you mean "@acme/../../shop@../1"?');
  expect(readdirSync(dir)).toEqual(["data"]);
});

it("refuses an entry that was edited, and still lists the others", () => {
  const { agents, folder } = openMarketplace(folderWith({}));
  agents.add(manifest(), "a.yaml");
  const [name] = readdirSync(join(folder.dir, "agents"));
  const path = join(folder.dir, "agents", name);
  agents.add(manifest({}, { version: "2" }), "b.yaml");
  writeFileSync(path, readFileSync(path, "utf8").replace("abab", "cdcd"));
  expect(() => agents.find("acme/shop@1.0.0")).toThrow("was changed after it was registered");
  const problems = [];
  expect(agents.list(problems)).toMatchObject([{ version: "2" }]);
  expect(problems).toMatchObject([{ file: path }]);
});

it("leaves alone the folder of a later release", () => {
  const dir = folderWith({ "marketplace/marketplace.json": '{"version":2}' });
  expect(() => openMarketplace(dir)).toThrow("later release");
});
