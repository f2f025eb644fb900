import type { Config, Policy, Trace, Verdict } from "@trust-boundary/contract";
import { evaluate } from "@trust-boundary/evaluator";
import { policyOf } from "@trust-boundary/project";
import { Gateway } from "../gateway/gateway.ts";
import type { CallLimits } from "../gateway/limits.ts";
import { newToken } from "../gateway/tokens.ts";
import type { CaseRequest } from "./requests.ts";
import { ServiceCase } from "./service-case.ts";

export interface Records {
  case_ids: string[];
  traces: Trace[];
  verdicts: (Verdict | null)[];
}

/** One run in the gateway service: its token, its policy and its cases. */
export class ServiceRun {
  readonly config: Config;
  readonly gateway: Gateway;
  readonly cases = new Map<string, ServiceCase>();
  /** The ids of deleted cases too, so that a late call is never taken for a new case's. */
  readonly usedIds = new Set<string>();
  /** The addresses that the admin gave as the agent's. */
  readonly sources = new Set<string>();
  /** The addresses that its token has come from. */
  readonly seenAt = new Set<string>();
  readonly #policy: Policy;

  constructor(config: Config, limits: CallLimits) {
    this.config = config;
    this.gateway = new Gateway(newToken(), limits);
    this.#policy = policyOf(config);
  }

  open(request: CaseRequest): ServiceCase {
    const opened = new ServiceCase(request, this.gateway, this.config, this.#policy);
    this.cases.set(request.id, opened);
    this.usedIds.add(request.id);
    if (request.source !== undefined) this.sources.add(request.source);
    return opened;
  }

  records(cases = [...this.cases.values()]): Records {
    // The last case is read first, so that it gets the requests that were refused after every case had closed.
    const traces = cases
      .toReversed()
      .map((each) => each.trace())
      .reverse();
    const verdicts = cases.map(({ request: { fixture, isJudged } }, index) =>
      isJudged ? evaluate(fixture, this.#policy, traces[index] as Trace) : null,
    );
    return { case_ids: cases.map(({ request }) => request.id), traces, verdicts };
  }

  async stop(): Promise<void> {
    await Promise.all([...this.cases.values()].map((each) => each.stop()));
  }
}
