import { stringify } from "yaml";
import { productImage } from "./images.ts";
import { run, runHarness } from "./programs.ts";

/** The node's own address, at which a pod can reach a server of the test's. */
export const NODE_IP = "10.200.0.1";

/** Starts the cluster, unless an earlier file has. It lasts until the namespaces end. */
export async function startCluster(): Promise<void> {
  await runHarness("cluster.sh");
}

export function kubectl(...args: string[]): Promise<string> {
  return run("kubectl", args);
}

export async function kubectlJson(...args: string[]) {
  return JSON.parse(await kubectl(...args, "--output=json"));
}

export async function apply(...items: object[]): Promise<void> {
  await run("kubectl", ["apply", "--filename=-"], { input: JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
}

export interface Release {
  /** The release's namespace, which is made if need be. */
  namespace?: string;
  values?: Record<string, unknown>;
}

export const RELEASE = "agent-eval";

/** Installs or upgrades deploy/chart with the image of this checkout, and waits until its pods are ready. */
export async function installChart({ namespace = RELEASE, values = {} }: Release = {}): Promise<void> {
  const [image] = await Promise.all([productImage(), startCluster()]);
  const [repository, digest] = image.split("@");
  const flags = ["--namespace", namespace, "--create-namespace", "--values=-", "--wait", "--timeout=5m"];
  await run("helm", ["upgrade", "--install", RELEASE, "deploy/chart", ...flags], {
    input: stringify({ image: { repository, digest }, ...values }),
  });
}

/** Removes the release and its namespace, and so the claim that the chart keeps. */
export async function uninstallChart({ namespace = RELEASE }: Release = {}): Promise<void> {
  await run("helm", ["uninstall", RELEASE, "--namespace", namespace, "--ignore-not-found", "--wait"]);
  await kubectl("delete", "namespace", namespace, "--ignore-not-found");
}
