// This program runs only after the host has died without stopping an agent. Its argument is that agent's tree, as JSON.
import { killTree } from "./kill-tree.ts";

killTree(JSON.parse(process.argv[2] ?? ""));
