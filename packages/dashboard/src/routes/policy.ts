import { type AcceptedRisk, type Config, inputError, type PathState, type ScanPath } from "@trust-boundary/contract";
import { editRequest, type PolicyEdit } from "../api/requests.ts";
import { addRisk, addRole, removeRisk, removeRole, setPermission, setTool } from "../policy/changes.ts";
import { applyLine } from "../policy/settle.ts";
import { bodyOf, type Routes, replying } from "./reply.ts";
import type { Services } from "./services.ts";

async function findPath(
  { history }: Services,
  edit: { run: string; path: string },
  state: PathState,
): Promise<ScanPath> {
  const { view } = await history.verified(edit.run);
  const found = view.scan?.paths.find(({ fixture_id }) => fixture_id === edit.path);
  if (found?.state !== state) throw inputError(edit.path, `is not an ${state} path of that scan.`);
  return found;
}

async function applyEdit(services: Services, revision: string, edit: PolicyEdit): Promise<void> {
  const change = (alter: (config: Config) => void): void => services.config.edit(revision, alter);
  switch (edit.type) {
    case "set-tool":
      return change((config) => setTool(config, edit.tool, edit.settings));
    case "set-permission":
      return change((config) => setPermission(config, edit.role, edit.tool, edit.isAllowed));
    case "add-role":
      return change((config) => addRole(config, edit.role));
    case "remove-role":
      return change((config) => removeRole(config, edit.role));
    case "remove-risk":
      return change((config) => removeRisk(config, edit.risk));
    case "add-requirement":
      return services.requirements.add(revision, edit.tool, edit.text);
    case "remove-requirement":
      return services.requirements.remove(revision, edit.tool, edit.text);
    case "settle": {
      const path = await findPath(services, edit, "unknown");
      return change((config) => applyLine(config, path));
    }
    case "accept": {
      const { run, isForEverySource, reason, owner, until } = edit;
      const risks = new Map<string, AcceptedRisk>();
      for (const path of edit.paths) {
        const { sink, source } = await findPath(services, { run, path }, "open");
        const risk = { sink, ...(!isForEverySource && { source }), reason, owner, until };
        risks.set(JSON.stringify(risk), risk);
      }
      return change((config) => {
        for (const risk of risks.values()) addRisk(config, risk);
      });
    }
  }
}

export function addPolicyRoutes(api: Routes, services: Services): void {
  api.post(
    "/policy",
    replying(async (context) => {
      const { revision, edit } = await bodyOf(context, editRequest);
      await applyEdit(services, revision, edit);
      return services.config.read().revision;
    }),
  );
}
