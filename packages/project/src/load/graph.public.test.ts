import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { hasPublicData, publicData } from "../../../../test/support/public-data.ts";
import { loadConfig } from "./config.ts";
import { locateGraph } from "./graph.ts";

describe.skipIf(!hasPublicData)("real langgraph.json files", () => {
  it.each(["http-inline-env", "node22-many", "single-graph", "ui"])("locates every graph in %s", async (sample) => {
    const text = readFileSync(publicData("langgraph-json", `${sample}.json`), "utf8");
    const graphs = Object.entries<string>(JSON.parse(text).graphs);
    expect(graphs).not.toEqual([]);
    for (const [flag, target] of graphs) {
      const [file = "", exportName] = target.split(":");
      const cwd = folderWith({ "langgraph.json": text, [file]: "" });
      const { location } = await locateGraph({ flag, loaded: await loadConfig(undefined, cwd), cwd });
      expect(location).toEqual({ file: join(cwd, file), exportName });
    }
  });
});
