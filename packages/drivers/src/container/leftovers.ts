import { setTimeout as sleep } from "node:timers/promises";
import { type ContainerSettings, inputError } from "@trust-boundary/contract";
import { LABELS } from "./arguments.ts";
import { askEngine, callEngine, type Engine, findEngines, reasonOf } from "./engine.ts";
import { type Container, inspectContainers } from "./inspect.ts";

/** A container cannot be removed while the engine is stopping it, or while another process is removing it. */
const ATTEMPTS = 5;
const RETRY_MS = 500;

/** `label` is a name, or NAME=value. */
async function listContainers(engine: Engine, label: string): Promise<string[]> {
  const args = ["ps", "--all", "--quiet", "--no-trunc", `--filter=label=${label}`];
  return (await askEngine(engine, "list its containers", args)).split(/\s+/).filter(Boolean);
}

/** Removes them one by one, with their anonymous volumes. It rejects unless all are gone. */
export async function removeInOrder(engine: Engine, ids: string[]): Promise<void> {
  let left = ids;
  for (let attempt = 1; left.length > 0; attempt++) {
    const reasons: string[] = [];
    for (const id of left) {
      const result = await callEngine(engine, ["rm", "--force", "--volumes", id]);
      if (!result.ok) reasons.push(reasonOf(result));
    }
    const listed = await listContainers(engine, LABELS.run);
    left = left.filter((id) => listed.includes(id));
    if (left.length === 0) return;
    if (attempt === ATTEMPTS) {
      const command = `${engine.program} rm --force --volumes ${left.map((id) => id.slice(0, 12)).join(" ")}`;
      throw inputError("--runner", `a container is left (${reasons[0] ?? "no reason was given"}). Run: ${command}`);
    }
    await sleep(RETRY_MS);
  }
}

/** podman does not remove a relay while an agent is in its namespaces. */
function agentsFirst(containers: Container[]): string[] {
  const isRelay = ({ Config }: Container): number => Number(Config?.Labels?.[LABELS.role] === "relay");
  return containers.toSorted((a, b) => isRelay(a) - isRelay(b)).map(({ Id }) => Id);
}

async function removeFrom(engine: Engine, runIds: string[]): Promise<void> {
  for (const runId of runIds) {
    // The list decides, and not what could be inspected. A container that is removed out of order is tried again.
    const ids = await listContainers(engine, `${LABELS.run}=${runId}`);
    await removeInOrder(engine, [...new Set([...agentsFirst(await inspectContainers(engine, ids)), ...ids])]);
  }
  const others = await inspectContainers(engine, await listContainers(engine, LABELS.run));
  const expired = others.filter(({ Config }) => Number(Config?.Labels?.[LABELS.deadline]) < Date.now());
  // They are of other runs, which have their own turn to report them.
  await removeInOrder(engine, agentsFirst(expired)).catch(() => {});
}

/** With no engine named, each that answers is cleared, since the run may have had either. */
export async function removeContainers(settings: ContainerSettings, runIds: string[]): Promise<void> {
  for (const engine of await findEngines(settings)) await removeFrom(engine, runIds);
}
