// Says what to do about a request to the Kubernetes API that failed.
import { type InputError, inputError } from "@trust-boundary/contract";

export function clusterError(message: string): InputError {
  return inputError("kubernetes", message);
}

/** A request that the API refused, or that did not reach it. */
export interface Failure {
  status?: number;
  reason: string;
}

export function failureOf(error: unknown): Failure {
  const { code, body, name, message = "" } = error as { code?: unknown; body?: unknown } & Partial<Error>;
  if (typeof code !== "number") {
    const reason = name === "AbortError" ? "no answer came in time" : (code ?? message.split("\n")[0]);
    return { reason: String(reason) };
  }
  try {
    const status = (typeof body === "string" ? JSON.parse(body) : body) as { message?: string };
    return { status: code, reason: status.message ?? `it answered ${code}` };
  } catch {
    return { status: code, reason: `it answered ${code}` };
  }
}

/** Whether the same request may well succeed in a moment. */
export function isTransient({ status }: Failure): boolean {
  return status === undefined || status === 429 || status >= 500;
}

/** `action` is what was asked, as in "list pods in namespace runs". */
export function explainFailure({ status, reason }: Failure, action: string, server: string): InputError {
  if (status === undefined)
    return clusterError(
      `the API at ${server} cannot be reached (${reason}). Check that \`kubectl get --raw /readyz\` works, or choose another cluster with --context.`,
    );
  if (status === 401)
    return clusterError(`the API at ${server} did not accept the credentials. Log in to the cluster again.`);
  const fix =
    status === 403
      ? "Grant that to this user or service account, as the chart's Role does for its own."
      : "Check the cluster, and --namespace.";
  return clusterError(`could not ${action}: ${reason}. ${fix}`);
}
