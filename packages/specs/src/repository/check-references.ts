// Checks what agents, pointers, datasets and fixtures say of other specs, and of themselves.
import { type Issue, type Path, quote } from "@trust-boundary/contract";
import { items } from "@trust-boundary/project";
import type { Catalog } from "./catalog.ts";
import { at, type Document, nameOf, numberAt, textAt } from "./documents.ts";
import { pathOf } from "./layout.ts";

export function issueIf(path: Path, message: string | false | undefined): Issue[] {
  return message ? [{ path, message }] : [];
}

/** Reports each entry of a list whose id an earlier entry has. */
function repeatIssues({ lineOf }: Document, list: Path, entries: unknown[], fix: string): Issue[] {
  const firsts = new Map<string, number>();
  return entries.flatMap((entry, index) => {
    const id = textAt(entry, "id");
    if (id === undefined) return [];
    const first = firsts.get(id) ?? index;
    firsts.set(id, first);
    if (first === index) return [];
    const message = `duplicate id ${quote(id)}, first used on line ${lineOf([...list, first, "id"])}. ${fix}`;
    return [{ path: [...list, index, "id"], message }];
  });
}

function policyObjection(tool: Document, policy: Document): string | undefined {
  const risk = textAt(tool.value, "spec", "risk");
  const allowed = at(policy.value, "spec", "allowedRiskLevels");
  if (risk === undefined || !Array.isArray(allowed)) return undefined;
  if (!allowed.includes(risk))
    return `${nameOf(tool)} has the risk ${risk}, and the policy ${policy.id} allows ${allowed.join(", ") || "none"}. Remove the tool, or name another policy.`;
  const needsMock = at(policy.value, "spec", "requireMockForWriteTools") === true && risk !== "read";
  if (needsMock && at(tool.value, "spec", "evaluation", "mode") !== "mock")
    return `${nameOf(tool)} has the risk ${risk}, and the policy ${policy.id} has requireMockForWriteTools. Use a version of the tool whose mode is mock.`;
  return undefined;
}

export function agentIssues(agent: Document, catalog: Catalog): Issue[] {
  const policyId = textAt(agent.value, "spec", "policyProfile");
  const policy = catalog.find("policy", policyId);
  const tools = items(at(agent.value, "spec", "tools"));
  return [
    ...issueIf(["spec", "policyProfile"], policyId && catalog.whyMissing("policy", policyId)),
    ...repeatIssues(agent, ["spec", "tools"], tools, "Keep one."),
    ...tools.flatMap((entry, index) => {
      const [id, version] = [textAt(entry, "id"), numberAt(entry, "version")];
      if (id === undefined || version === undefined) return [];
      const tool = catalog.find("tool", id, version);
      const message = tool ? policy && policyObjection(tool, policy) : catalog.whyMissing("tool", id, version);
      return issueIf(["spec", "tools", index], message);
    }),
  ];
}

export function promotedIssues({ id, value }: Document, catalog: Catalog): Issue[] {
  const revision = numberAt(value, "revision");
  if (id === undefined || revision === undefined) return [];
  const wanted = pathOf("agent", id, revision);
  const given = textAt(value, "specPath") ?? wanted;
  const mismatch = `revision ${revision} is in ${wanted}, not ${quote(given)}. Make the two agree.`;
  return [
    ...issueIf(["revision"], catalog.whyMissing("agent", id, revision)),
    ...issueIf(["specPath"], given !== wanted && mismatch),
  ];
}

export function datasetIssues(dataset: Document, catalog: Catalog): Issue[] {
  const cases = items(at(dataset.value, "cases"));
  return [
    ...repeatIssues(dataset, ["cases"], cases, "Rename one."),
    ...cases.flatMap((entry, index) =>
      items(at(entry, "expectedTools")).flatMap((tool, place) =>
        issueIf(
          ["cases", index, "expectedTools", place],
          typeof tool === "string" && catalog.whyMissing("tool", tool, "any"),
        ),
      ),
    ),
  ];
}

export function fixtureIssues({ value }: Document): Issue[] {
  return items(at(value, "responses")).flatMap((entry, index) => {
    const given = ["result", "error"].filter((key) => at(entry, key) !== undefined);
    return issueIf(["responses", index], given.length !== 1 && 'needs one of "result" and "error".');
  });
}
