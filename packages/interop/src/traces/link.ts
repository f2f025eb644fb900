// Which fixture a trace is a run of.
import { type Fixture, InputError, type Problem, quote, suggest } from "@trust-boundary/contract";
import { metadataOf } from "./conventions.ts";
import type { Recording } from "./span.ts";

const KEY = "trust_boundary.fixture_id";

const prefixed = (id: string): string => (id.startsWith("pi-") ? id : `pi-${id}`);

function fixtureFor({ id, spans }: Recording, fixtures: Fixture[], chosen: string | undefined): Fixture | string {
  const named = chosen === undefined ? spans.map((span) => metadataOf(span, KEY)) : [chosen];
  const [name, other] = new Set(named.filter((one) => typeof one === "string").map(prefixed));
  const trace = `the trace ${quote(id)}`;
  if (other) return `${trace} names both ${quote(name)} and ${quote(other)}. Choose with --fixture.`;
  if (!name && fixtures.length > 1)
    return `${trace} names no fixture. Give it the attribute ${KEY}, or pass --fixture.`;
  const fixture = name ? fixtures.find((one) => one.id === name) : fixtures[0];
  if (!fixture)
    return `there is no fixture ${quote(name)} for ${trace}. ${suggest(
      name ?? "",
      fixtures.map((one) => one.id),
    )}`;
  return fixture.turns?.length
    ? `${fixture.id} has turns, and ${trace} is one turn. Choose a fixture without them.`
    : fixture;
}

/** Once fixtures are given, every trace needs one: judging it without would drop its `forbid` unnoticed. */
export function linkFixtures(
  recordings: Recording[],
  fixtures: Fixture[],
  chosen: string | undefined,
): Map<Recording, Fixture> {
  const links = new Map<Recording, Fixture>();
  const problems: Problem[] = [];
  for (const recording of fixtures.length > 0 ? recordings : []) {
    const found = fixtureFor(recording, fixtures, chosen);
    if (typeof found === "string") problems.push({ file: recording.file, line: recording.line, message: found });
    else links.set(recording, found);
  }
  if (problems.length > 0) throw new InputError(problems);
  return links;
}
