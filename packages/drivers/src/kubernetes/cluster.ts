// The connection to a cluster. This is the only file that loads the client library.
import { setTimeout as sleep } from "node:timers/promises";
import type { CoreV1Api, DiscoveryV1Api, KubeConfig, NetworkingV1Api, V1Pod } from "@kubernetes/client-node";
import { inputError, type KubernetesSettings, loadOptional, quote } from "@trust-boundary/contract";
import { clusterError, explainFailure, failureOf, isTransient } from "./api-errors.ts";

export type Library = typeof import("@kubernetes/client-node");

const REQUEST_MS = 15_000;
const RETRY_MS = [250, 1000];
/** What the library makes up when it finds no configuration. Nothing may be sent there. */
const MADE_UP_CONTEXT = "loaded-context";
const IN_CLUSTER_CONTEXT = "inClusterContext";

function loadConfig(library: Library, context: string | undefined): KubeConfig {
  const config = new library.KubeConfig();
  try {
    config.loadFromDefault(undefined, true);
  } catch (error) {
    // The later lines of a YAML error quote the file, which holds credentials.
    const [reason] = (error as Error).message.split("\n");
    throw clusterError(`the kubeconfig cannot be read (${reason}). Correct it, or set KUBECONFIG to another.`);
  }
  if (config.getCurrentContext() === MADE_UP_CONTEXT)
    throw clusterError("there is no kubeconfig. Set KUBECONFIG, or write ~/.kube/config.");
  if (context !== undefined) config.setCurrentContext(context);
  if (config.getCurrentCluster()) return config;
  const names = config.getContexts().map(({ name }) => name);
  const lacks = context === undefined ? "current context" : `context ${quote(context)}`;
  throw inputError(
    "--context",
    `the kubeconfig has no ${lacks} with a cluster. Name one of: ${names.join(", ") || "none"}.`,
  );
}

export class Cluster {
  readonly library: Library;
  readonly config: KubeConfig;
  /** Where the agents' pods run. */
  readonly namespace: string;
  readonly server: string;
  readonly core: CoreV1Api;
  readonly discovery: DiscoveryV1Api;
  readonly networking: NetworkingV1Api;

  constructor(library: Library, config: KubeConfig, namespace: string) {
    this.library = library;
    this.config = config;
    this.namespace = namespace;
    this.server = config.getCurrentCluster()?.server ?? "";
    const options = library.createConfiguration({
      baseServer: new library.ServerConfiguration(this.server, {}),
      authMethods: { default: config },
      promiseMiddleware: [
        {
          async pre(request) {
            request.setSignal(AbortSignal.timeout(REQUEST_MS));
            return request;
          },
          post: async (response) => response,
        },
      ],
    });
    this.core = new library.CoreV1Api(options);
    this.discovery = new library.DiscoveryV1Api(options);
    this.networking = new library.NetworkingV1Api(options);
  }

  static async open({ namespace, context }: KubernetesSettings): Promise<Cluster> {
    // Version 2 does not load on Node 20.
    const library = await loadOptional(
      "--runner kubernetes",
      ["@kubernetes/client-node@1"],
      () => import("@kubernetes/client-node"),
    );
    return new Cluster(library, loadConfig(library, context), namespace);
  }

  /** Whether this process is in one of the cluster's pods, from where a Service's address can be reached. */
  get isInside(): boolean {
    return this.config.getCurrentContext() === IN_CLUSTER_CONTEXT;
  }

  /** Makes a request that is safe to repeat. Returns undefined if what it names does not exist. */
  async request<T>(action: string, send: () => Promise<T>): Promise<T | undefined> {
    for (let tries = 0; ; tries++) {
      try {
        return await send();
      } catch (error) {
        const failure = failureOf(error);
        if (failure.status === 404) return undefined;
        if (!isTransient(failure) || tries === RETRY_MS.length) throw explainFailure(failure, action, this.server);
        await sleep(RETRY_MS[tries]);
      }
    }
  }

  readPod(name: string): Promise<V1Pod | undefined> {
    const { namespace } = this;
    return this.request(`get pods in namespace ${namespace}`, () => this.core.readNamespacedPod({ namespace, name }));
  }

  async listPods(labelSelector: string, namespace: string = this.namespace): Promise<V1Pod[]> {
    const action = `list pods in namespace ${namespace}`;
    const list = await this.request(action, () => this.core.listNamespacedPod({ namespace, labelSelector }));
    if (!list) throw explainFailure({ status: 404, reason: "it answered 404" }, action, this.server);
    return list.items;
  }

  async deletePod(name: string): Promise<void> {
    const { namespace } = this;
    // With no grace at all, the API would forget the pod without waiting for its processes to end.
    await this.request(`delete pods in namespace ${namespace}`, () =>
      this.core.deleteNamespacedPod({ namespace, name, gracePeriodSeconds: 1 }),
    );
  }
}
