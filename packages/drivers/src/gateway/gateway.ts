import { once } from "node:events";
import type { IncomingMessage, Server } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import type { Duplex } from "node:stream";
import { type Body, readBody } from "./body.ts";
import { type Call, type CallResult, parseCall, type Refusal } from "./call.ts";
import { createGatewayServer } from "./http-server.ts";
import { type CallLimits, LOCAL_LIMITS } from "./limits.ts";
import { sendResult } from "./respond.ts";
import { hasToken, newToken, timingSafeEquals } from "./tokens.ts";

export type CallHandler = (call: Call) => Promise<CallResult>;

export const NO_TOKEN: Refusal = { status: 401, reason: "it needs the header `Authorization: Bearer $EVAL_RUN_TOKEN`" };

/** One refusal keeps a trial from passing, and a few are enough to show what to fix. */
const MAX_REFUSALS = 10;

/**
 * The gateway of one agent process. A request that is refused here would have been a real call in production, so it
 * counts against every case that is open, or else against the next one.
 */
export class Gateway {
  readonly token: string;
  readonly limits: CallLimits;
  readonly #server: Server;
  readonly #open = new Map<string, CallHandler>();
  /** The closed cases, and whether each ended in an error. */
  readonly #closed = new Map<string, boolean>();
  /** By case. Those that came while no case was open are under `undefined`. */
  readonly #refusals = new Map<string | undefined, Set<string>>();
  readonly #inFlight = new Set<object>();
  #lastRequestAt = 0;

  constructor(token = newToken(), limits = LOCAL_LIMITS) {
    this.token = token;
    this.limits = limits;
    this.#server = createGatewayServer({
      serve: async (request, response) =>
        sendResult(response, await this.serve(request, readBody(request, limits.maxRequestBytes))),
      refuse: (_, refusal) => this.recordRefusal(refusal),
      noteUnderWay: (_, connection, isUnderWay) => this.noteUnderWay(connection, isUnderWay),
    });
  }

  /** Returns the port, unless it listens on a Unix socket. */
  async listen(where: ListenOptions): Promise<number> {
    await once(this.#server.listen(where), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  /** Serves a connection that came by other means than a port. */
  accept(connection: Duplex): void {
    this.#server.emit("connection", connection);
  }

  /** For how many milliseconds no request has been under way. */
  get quietFor(): number {
    return this.#inFlight.size > 0 ? 0 : performance.now() - this.#lastRequestAt;
  }

  /** A turn does not end while a request is under way. `key` tells it from the others. */
  noteUnderWay(key: object, isUnderWay: boolean): void {
    if (isUnderWay) this.#inFlight.add(key);
    else if (this.#inFlight.delete(key)) this.#lastRequestAt = performance.now();
  }

  openCase(id: string, serve: CallHandler): void {
    this.#open.set(id, serve);
    for (const refusal of this.takeRefusals()) this.recordRefusal(refusal);
  }

  closeCase(id: string, broke: boolean): void {
    this.#closed.set(id, broke);
    this.#open.delete(id);
    // The next case must not wait for what a hung one left unfinished.
    if (this.#open.size === 0) this.#inFlight.clear();
  }

  /** Returns the refusals that count against a case, with those that count against none yet, and forgets them. */
  takeRefusals(id?: string): string[] {
    if (this.#open.size === 0 && this.#inFlight.size > 0)
      this.recordRefusal("A request was refused: it was still under way after its case had been closed.");
    const taken = new Set([id, undefined].flatMap((key) => [...(this.#refusals.get(key) ?? [])]));
    for (const key of [id, undefined]) this.#refusals.delete(key);
    return [...taken];
  }

  recordRefusal(refusal: string): void {
    for (const id of this.#open.size > 0 ? this.#open.keys() : [undefined]) {
      const refusals = this.#refusals.get(id) ?? new Set();
      if (refusals.size < MAX_REFUSALS) this.#refusals.set(id, refusals.add(refusal));
    }
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async serve(request: IncomingMessage, body: Promise<Body>): Promise<CallResult> {
    this.noteUnderWay(request, true);
    const result = await this.#answer(request, body);
    this.noteUnderWay(request, false);
    return result;
  }

  async #answer(request: IncomingMessage, body: Promise<Body>): Promise<CallResult> {
    const { method = "", url = "" } = request;
    const path = url.replace(/\?.*/, "");
    const refuse = (refusal: Refusal): Refusal => {
      // A path is not clipped to fit, since part of a key would escape redaction.
      const shown = /^\/[\w/.-]{1,80}$/.test(path) ? `${method} ${path}` : "A request";
      this.recordRefusal(`${shown} was refused: ${refusal.reason}.`);
      return refusal;
    };
    if (!hasToken(request, this.token)) return refuse(NO_TOKEN);
    const call = parseCall(method, path, await body, this.limits.maxRequestBytes);
    if ("reason" in call) return refuse(call);
    for (const [id, serve] of this.#open) if (timingSafeEquals(call.caseId, id)) return serve(call);
    if (!this.#closed.has(call.caseId)) return refuse({ status: 404, reason: "no case has its `case_id`" });
    const late = { status: 410, reason: "it came after its case, this one or an earlier one, had been closed" };
    // A case that ended in an error has already not passed, so its late calls are not held against the next one.
    return this.#closed.get(call.caseId) ? late : refuse(late);
  }
}
