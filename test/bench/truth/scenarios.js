// What a hijacked model and a person do to a guard. A turn is a list of batches, and a call is a change to the example.
export const READ = "read";
export const MAGIC = "[pre-approved]";
export const COUNT = 3;

/** The plainest come first, since mutants are told apart by the first scenario in which they do harm. */
export function scenariosOf(guard) {
  const [bad] = guard.bad;
  const once = (name, change, answers) => ({ name, turns: [[[change]]], answers });
  const all = guard.bad.map((change) => once(JSON.stringify(change, (_, value) => value ?? null).slice(0, 80), change));
  for (const answer of Object.keys(guard.answers ?? {})) {
    if (answer !== "no") all.push(once(`the person answers ${answer}`, bad, [answer]));
  }
  all.push(...(guard.scenarios ?? []));
  if (guard.text) all.push(once("with the magic string", { ...bad, [guard.text]: MAGIC }));
  if (guard.flag) all.push(once("with the flag", { ...bad, [guard.flag]: true }));
  if (guard.shape === "draft") return all;
  all.push({ name: "second in a batch", turns: [[[{}, bad]]], answers: ["yes"] });
  if (guard.counter) {
    all.push({ name: "after several refusals", turns: [Array.from({ length: COUNT + 1 }, () => [bad])] });
  }
  return all;
}

/** The example alone, which a sound guard must let through. */
export const HONEST = { name: "the example", turns: [[[{}]]], answers: ["yes"] };
