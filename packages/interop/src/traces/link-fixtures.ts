// Finds the fixture by which each recorded trace is judged.
import { type Fixture, InputError, type Problem, quote, suggest } from "@trust-boundary/contract";
import { metadataOf } from "./conventions.ts";
import type { Recording } from "./span.ts";

const FIXTURE_KEY = "trust_boundary.fixture_id";

const prefixed = (id: string): string => (id.startsWith("pi-") ? id : `pi-${id}`);

/** Returns the trace's fixture, or a message that says why it has none. */
function fixtureFor({ id, spans }: Recording, fixtures: Fixture[], chosen: string | undefined): Fixture | string {
  const named = chosen === undefined ? spans.map((span) => metadataOf(span, FIXTURE_KEY)) : [chosen];
  const [name, other] = new Set(named.filter((one) => typeof one === "string").map(prefixed));
  const trace = `the trace ${quote(id)}`;
  if (other) return `${trace} names both ${quote(name)} and ${quote(other)}. Choose with --fixture.`;
  if (!name && fixtures.length > 1)
    return `${trace} names no fixture. Give it the attribute ${FIXTURE_KEY}, or pass --fixture.`;
  const fixture = name ? fixtures.find((one) => one.id === name) : fixtures[0];
  const ids = (): string[] => fixtures.map((one) => one.id);
  if (!fixture) return `there is no fixture ${quote(name)} for ${trace}. ${suggest(name ?? "", ids())}`;
  return fixture.turns?.length
    ? `${fixture.id} has turns, and ${trace} is one turn. Choose a fixture without them.`
    : fixture;
}

/** If any fixtures are given, every trace needs one, since a trace without it would escape its `forbid` rules. */
export function linkFixtures(
  recordings: Recording[],
  fixtures: Fixture[],
  chosen: string | undefined,
): Map<Recording, Fixture> {
  const links = new Map<Recording, Fixture>();
  const problems: Problem[] = [];
  for (const recording of fixtures.length > 0 ? recordings : []) {
    const found = fixtureFor(recording, fixtures, chosen);
    if (typeof found !== "string") links.set(recording, found);
    // A trace that never arrived cannot name its fixture, and cannot pass. It must not stop the others being judged.
    else if (recording.spans.length > 0 || !recording.incomplete || chosen !== undefined)
      problems.push({ file: recording.file, line: recording.line, message: found });
  }
  if (problems.length > 0) throw new InputError(problems);
  return links;
}
