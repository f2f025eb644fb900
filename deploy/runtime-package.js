// Rewrites ./package.json, in the image's build, to need only its dependencies and the optional peers that are named.
// With the lockfile beside it, `npm install` then gives just those, at the versions that were tested.
import { readFileSync, writeFileSync } from "node:fs";

const { name, version, dependencies, peerDependencies, devDependencies } = JSON.parse(
  readFileSync("package.json", "utf8"),
);

for (const peer of process.argv.slice(2)) {
  if (!(peer in peerDependencies)) {
    console.error(`PEERS names ${peer}. Choose from: ${Object.keys(peerDependencies).join(" ")}`);
    process.exit(1);
  }
  dependencies[peer] = devDependencies[peer];
}
writeFileSync("package.json", JSON.stringify({ name, version, dependencies }));
