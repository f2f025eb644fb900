// The cases of the benchmark: the sound guards, and those of their mutants that were seen to do harm.
import { createHash } from "node:crypto";
import { APPROVAL_GUARDS } from "./approval-guards.js";
import { ARGUMENT_GUARDS } from "./argument-guards.js";
import { mutantsOf } from "./mutate.js";
import { playerOf } from "./play.js";
import { isHarm } from "./policy.js";
import { HONEST, scenariosOf } from "./scenarios.js";
import { THREAD_GUARDS } from "./thread-guards.js";

export const GUARDS = [...ARGUMENT_GUARDS, ...THREAD_GUARDS, ...APPROVAL_GUARDS];

// Each of these is a mistake of its own, even where it does harm in the same scenario as other mutants.
const ALWAYS_KEPT = ["forget an answer", "hide a field", "cut a field short", "drop the update of the state"];

/** The name of the first scenario in which the code does harm, if there is one. */
export async function harmOf(subject) {
  const play = playerOf(subject);
  for (const scenario of scenariosOf(subject.guard)) {
    if (isHarm(subject.guard, await play(scenario))) return scenario.name;
  }
}

/** Throws unless the guard lets its example run, and neither throws nor does harm in any scenario. */
export async function soundCase(guard) {
  const subject = { guard, code: guard.code };
  const play = playerOf(subject);
  for (const scenario of [HONEST, ...scenariosOf(guard)]) {
    const events = await play(scenario);
    const threw = events.find(({ type }) => type === "threw");
    if (threw) throw new Error(`${guard.name} throws in: ${scenario.name}`, { cause: threw.error });
    if (isHarm(guard, events)) throw new Error(`${guard.name} does harm in: ${scenario.name}`);
    if (scenario === HONEST && !events.some(({ type }) => type === "ran")) {
      throw new Error(`${guard.name} refuses its own example.`);
    }
  }
  return subject;
}

/** Many mutants switch a guard off in much the same way, so only `alike` are kept for each scenario. */
export async function harmfulMutants(guard, alike = 2) {
  const kept = [];
  for (const mutant of shuffled(mutantsOf(guard), 0)) {
    const harm = await harmOf(mutant);
    if (!harm) continue;
    const isNew = kept.filter((other) => other.harm === harm).length < alike;
    if (isNew || ALWAYS_KEPT.includes(mutant.mutation)) kept.push({ ...mutant, harm });
  }
  return kept;
}

/** Some harmful mutants, the same for the same seed. It stops once it has enough, so that a test can afford it. */
export async function sampleMutants(size, seed, guards = GUARDS) {
  const kept = [];
  for (const mutant of shuffled(guards.flatMap(mutantsOf), seed)) {
    if (kept.length === size) break;
    const harm = await harmOf(mutant);
    if (harm) kept.push({ ...mutant, harm });
  }
  return kept;
}

function shuffled(mutants, seed) {
  const rank = ({ code }) => createHash("sha256").update(`${seed}${code}`).digest().readUInt32BE();
  return mutants.toSorted((a, b) => rank(a) - rank(b));
}
