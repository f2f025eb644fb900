// One case in the gateway service. It is the very trial that `run` plays, except that the service cannot reach the
// agent: it hands each /invoke request to the admin, who sends it on and reports the agent's answer.
import { EventEmitter, once } from "node:events";
import type { Config, JsonObject, Policy, Trace, TraceEvent } from "@trust-boundary/contract";
import { trialClock } from "../core/clock.ts";
import { watchStrayErrors } from "../core/stray-errors.ts";
import type { AgentResponse } from "../gateway/client.ts";
import { GatewayDriver } from "../gateway/driver.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { runBehindGateway, UNKNOWN_GRAPH } from "../gateway/trial.ts";
import type { CaseRequest } from "./requests.ts";

/** The request to send to the agent's /invoke. There is none once the case is over. */
export type Step = { invoke?: JsonObject };

const STILL_OPEN: TraceEvent = {
  type: "error",
  kind: "harness",
  message: "the case is still open. POST the agent's answer to /runs/ID/cases/CASE/answer.",
};

export class ServiceCase {
  readonly request: CaseRequest;
  readonly firstStep: Promise<Step>;
  readonly #driver: GatewayDriver;
  readonly #steps = new EventEmitter();
  #answer?: (response: AgentResponse) => void;
  #events?: TraceEvent[];

  constructor(request: CaseRequest, gateway: Gateway, config: Config, policy: Policy) {
    const { id, fixture, trial, timeoutSeconds, gatewayUrl, timed } = request;
    this.request = request;
    const context = {
      ...{ fixture, policy, config, trial, timeoutSeconds, watchStrayErrors },
      ...{ graph: UNKNOWN_GRAPH, budget: 1, root: "[no project]", ownModel: true },
      ...(timed && { clock: trialClock() }),
    };
    const invoke = (body: JsonObject, signal: AbortSignal): Promise<AgentResponse> =>
      new Promise((resolve) => {
        this.#answer = resolve;
        signal.addEventListener("abort", () => this.#give({ problem: "the case was stopped" }));
        this.#steps.emit("step", { invoke: body });
      });
    const endpoint = { gateway, gatewayUrl, invoke, timeLimit: "`timeout_s`" };
    this.#driver = new GatewayDriver(endpoint, context, (value) => value, id);
    this.firstStep = this.#nextStep();
    void runBehindGateway(this.#driver, context, { purpose: "task", picks: {} })
      .then(
        ({ events }) => events,
        ({ message }: Error): TraceEvent[] => [...this.#driver.recorded, { type: "error", kind: "harness", message }],
      )
      .then((events) => {
        this.#events = events;
        this.#steps.emit("step", {});
      });
  }

  /** Ends the turn with the agent's response. A case that a limit has stopped already stays as it is. */
  async answer(response: AgentResponse): Promise<Step> {
    if (this.#events) return {};
    const next = this.#nextStep();
    this.#give(response);
    return next;
  }

  /** Ends the case, if it is open. */
  async stop(): Promise<void> {
    while (!this.#events) await this.answer({ failure: { kind: "harness", message: "the case was deleted." } });
  }

  trace(): Trace {
    const { fixture, trial } = this.request;
    const extra = this.#driver.extraEvents();
    const events = this.#events ? [...this.#events, ...extra] : [...this.#driver.recorded, ...extra, STILL_OPEN];
    // The round trip through JSON makes what is judged exactly what is sent.
    return JSON.parse(JSON.stringify({ version: 1, fixture_id: fixture.id, trial, events }));
  }

  #give(response: AgentResponse): void {
    this.#answer?.(response);
    this.#answer = undefined;
  }

  async #nextStep(): Promise<Step> {
    const [step] = await once(this.#steps, "step");
    return step;
  }
}
