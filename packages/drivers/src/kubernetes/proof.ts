// Decides whether the agent's pod is cut off. A try is one connection and one datagram to our own listener.
//
// In each round the probe, in the agent's pod, makes a try and asks whether the gateway knows this run. Then the control, which
// no policy confines, makes the same try. The round counts only if the probe reached the gateway and the control reached
// the listener, so that neither a dead network nor a dead listener looks like isolation. The listener tells the control
// which datagrams it has had, since one may get out though its echo does not get back.
// Some network plugins apply a policy only after a pod has started, so early rounds may get through.
import { randomUUID } from "node:crypto";
import { clusterError } from "./api-errors.ts";
import { LISTENER_PORT } from "./names.ts";

export interface Try {
  tcp: boolean;
  udp: boolean;
  gateway?: boolean;
  /** What the listener sent over TCP. */
  answer: string;
}

export interface Provers {
  /** Each sends `tag` as its datagram. */
  probe(tag: string): Promise<Try>;
  control(tag: string): Promise<Try>;
  pause(): Promise<void>;
  now(): number;
}

const BLOCKED_ROUNDS = 3;
/** How long a policy or a route may take to come into force. */
const SETTLE_MS = 10_000;
/** However slow the rounds are, one or two that went wrong do not end the proof. */
const LEAST_FAILURES = 3;

/** Returns the tags that the listener has had, or undefined if the control did not reach it in both ways. */
async function heardByListener({ control }: Provers): Promise<string | undefined> {
  const { tcp, udp, answer } = await control(randomUUID());
  // An answer that was cut short may lack the probe's tag.
  return tcp && udp && answer.endsWith("]") ? answer : undefined;
}

const NO_CONTROL = `nothing was shown about isolation, because the control pod could not reach the listener pod on TCP and UDP ${LISTENER_PORT}. The agent was not started. Let pods with the label agent-eval/role reach each other, and check the cluster's network.`;
const NO_GATEWAY =
  "the agent's pod cannot reach the gateway that has this run, so the agent was not started. Check that NetworkPolicy sandbox-isolation selects the gateway's pods, and that their own policies admit this namespace.";

function notEnforced(ways: string[]): string {
  return `THIS CLUSTER DOES NOT ENFORCE NetworkPolicy: from the agent's pod, the probe reached a listener that the policy forbids, over ${ways.join(" and ")}. The agent was not started. Install a network plugin that enforces it, such as Calico or Cilium.`;
}

/** Resolves only once several rounds in a row were blocked. */
export async function proveIsolation(provers: Provers): Promise<void> {
  const began = provers.now();
  let blocked: string[] = [];
  let isListening = false;
  let leak: string | undefined;
  for (let failures = 0; blocked.length < BLOCKED_ROUNDS; ) {
    const tag = randomUUID();
    // A try counts only between two that the control has made with success.
    const tried: Try | undefined = isListening ? await provers.probe(tag) : undefined;
    const heard = await heardByListener(provers);
    isListening = heard !== undefined;
    const wasHeard = [...blocked, tag].some((each) => heard?.includes(each));
    const ways = [...(tried?.tcp ? ["TCP"] : []), ...(tried?.udp || wasHeard ? ["UDP"] : [])];
    if (tried) leak = ways.length > 0 ? notEnforced(ways) : undefined;
    const problem =
      ways.length > 0 ? leak : !isListening ? NO_CONTROL : tried && !tried.gateway ? NO_GATEWAY : undefined;
    if (problem) {
      failures++;
      if (failures >= LEAST_FAILURES && provers.now() - began >= SETTLE_MS) throw clusterError(leak ?? problem);
    }
    blocked = tried && !problem ? [...blocked, tag] : [];
    if (tried || problem) await provers.pause();
  }
}
