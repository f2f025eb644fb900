// What the host said when it had the agent loaded, for the stand-ins that depend on it.
import type { LoadRequest } from "@trust-boundary/contract";
import { listsHost } from "@trust-boundary/evaluator";

type Settings = Pick<LoadRequest, "allowedHosts" | "realEffects" | "realModels"> & { isLoading: boolean };

let settings: Settings = { allowedHosts: [], realEffects: [], realModels: false, isLoading: false };

export function loadSettings(): Settings {
  return settings;
}

export function changeSettings(change: Partial<Settings>): void {
  settings = { ...settings, ...change };
}

export function isAllowedUrl({ hostname, port, protocol }: URL): boolean {
  return listsHost(settings.allowedHosts, hostname, Number(port) || (protocol === "https:" ? 443 : 80));
}
