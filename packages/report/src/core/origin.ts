import type { SpecSource, Summary } from "@trust-boundary/contract";

function specsLine({ agent, dataset, policy, repository, state, commit, based_on, run_id }: SpecSource): string {
  const version = {
    pinned: `at commit ${commit}`,
    clean: `at commit ${commit}`,
    modified: `with changes since commit ${based_on}`,
    unversioned: "in no commit",
  }[state];
  const what = `${agent}${dataset === undefined ? "" : ` on ${dataset}`} under ${policy}`;
  return `${what}, from ${repository} ${version}${run_id === undefined ? "" : `, as run ${run_id}`}`;
}

/** Where an agent came from, if not from a project's folder. It holds users' text, so the caller must escape it. */
export function originOf({ specs, marketplace, agent, agent_version }: Summary): [label: string, text: string][] {
  if (specs) return [["Specs", specsLine(specs)]];
  if (!marketplace) return [];
  const { image, protocol, runner, run_id } = marketplace;
  return [
    ["Image", image],
    ["Runner", `${runner}, as run ${run_id} of ${agent}@${agent_version}, over ${protocol}`],
  ];
}
