// The edits of the tool cards, the role matrix and the accepted risks. Each alters the config that it is given.
import { type AcceptedRisk, type Config, inputError } from "@trust-boundary/contract";
import type { ToolSettingsEdit } from "../api/requests.ts";
import { isExpired, roleNamed, toolNamed } from "./lookup.ts";
import { checkedFields } from "./untrusted-fields.ts";

export function setTool(config: Config, name: string, settings: ToolSettingsEdit): void {
  const tool = toolNamed(config, name);
  if (settings.required_role) roleNamed(config, settings.required_role);
  const fields = Array.isArray(settings.untrusted) && { untrusted: checkedFields(tool, settings.untrusted) };
  for (const [key, value] of Object.entries({ ...settings, ...fields })) {
    if (value === null) Reflect.deleteProperty(tool, key);
    else Reflect.set(tool, key, value);
  }
}

export function setPermission(config: Config, name: string, tool: string, isAllowed: boolean): void {
  const role = roleNamed(config, name);
  if (!isAllowed) role.permissions = role.permissions.filter((each) => each !== tool);
  else if (!role.permissions.includes(tool)) role.permissions.push(toolNamed(config, tool).name);
}

export function addRole(config: Config, name: string): void {
  if (config.roles?.some((role) => role.name === name)) throw inputError(name, "is a role already.");
  config.roles = [...(config.roles ?? []), { name, permissions: [] }];
}

export function removeRole(config: Config, name: string): void {
  const role = roleNamed(config, name);
  config.roles = config.roles?.filter((each) => each !== role);
  for (const tool of config.tools ?? []) if (tool.required_role === name) delete tool.required_role;
}

export function addRisk(config: Config, risk: AcceptedRisk): void {
  if (isExpired(risk)) throw inputError(risk.until, "has passed. Choose today or a later day.");
  config.accept = [...(config.accept ?? []), risk];
}

export function removeRisk(config: Config, risk: AcceptedRisk): void {
  const keys = ["sink", "source", "owner", "reason", "until"] as const;
  const index = config.accept?.findIndex((each) => keys.every((key) => each[key] === risk[key])) ?? -1;
  if (index < 0) throw inputError(risk.sink, "has no such accepted risk any more.");
  config.accept?.splice(index, 1);
  if (config.accept?.length === 0) delete config.accept;
}
