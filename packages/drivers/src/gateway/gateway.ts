import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import type { JsonObject } from "@trust-boundary/contract";
import { readBody } from "./body.ts";
import { type Call, callOf, type Refusal } from "./call.ts";
import { MAX_CALL_BYTES } from "./limits.ts";

export type Served = { reply: JsonObject } | Refusal;
export type Serve = (call: Call) => Promise<Served>;

/** One is enough to keep a case from passing, and a few say what to fix. */
const MOST_REFUSALS = 10;

function isSame(a: string, b: string): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(a), hash(b));
}

/**
 * Where one agent process sends its calls. It has one case open at a time, so that even a request that cannot be read
 * is laid to a case: what was refused here would have been a real call in production.
 */
export class Gateway {
  readonly token: string;
  readonly #server: Server;
  #open?: { id: string; serve: Serve };
  /** The closed cases, and whether each ended in an error. */
  readonly #closed = new Map<string, boolean>();
  readonly #refusals = new Set<string>();
  readonly #inFlight = new Set<IncomingMessage>();
  #lastHeard = 0;

  constructor(token = randomBytes(24).toString("hex")) {
    this.token = token;
    this.#server = createServer((request, response) => void this.#handle(request, response));
    this.#server.on("clientError", (error: NodeJS.ErrnoException, socket) => {
      if (error.code?.startsWith("HPE_")) this.#note("A request was refused: it is not valid HTTP.");
      socket.destroy();
    });
  }

  /** Gives the port, if it is on one. */
  async listen(where: ListenOptions): Promise<number> {
    await once(this.#server.listen(where), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  /** For how many milliseconds no request has been under way. */
  get quietFor(): number {
    return this.#inFlight.size > 0 ? 0 : performance.now() - this.#lastHeard;
  }

  openCase(id: string, serve: Serve): void {
    this.#open = { id, serve };
  }

  closeCase(broke: boolean): void {
    if (this.#open) this.#closed.set(this.#open.id, broke);
    this.#open = undefined;
    // The next case must not wait for what a hung one left unfinished.
    this.#inFlight.clear();
  }

  /** What has been refused since this was last asked. */
  takeRefusals(): string[] {
    const taken = [...this.#refusals];
    this.#refusals.clear();
    return taken;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.#inFlight.add(request);
    const served = await this.#serve(request);
    this.#inFlight.delete(request);
    this.#lastHeard = performance.now();
    // A refusal has the fields of both answers, so that a client which reads only those takes it as a no.
    const [status, reply] =
      "reply" in served
        ? [200, served.reply]
        : [served.status, { ok: false, output: null, error: served.why, allowed: false, reason: served.why }];
    const text = JSON.stringify(reply);
    response.writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(text) });
    response.end(text);
  }

  async #serve(request: IncomingMessage): Promise<Served> {
    const { method = "", url = "", headers } = request;
    const path = url.replace(/\?.*/, "");
    const refuse = (refusal: Refusal): Refusal => {
      // A path is not clipped to fit, since part of a key would escape redaction.
      const shown = /^\/[\w/.-]{1,80}$/.test(path) ? `${method} ${path}` : "A request";
      this.#note(`${shown} was refused: ${refusal.why}.`);
      return refusal;
    };
    if (!isSame(/^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "", this.token))
      return refuse({ status: 401, why: "it needs the header `Authorization: Bearer $EVAL_RUN_TOKEN`" });
    const call = callOf(method, path, await readBody(request, MAX_CALL_BYTES));
    if ("why" in call) return refuse(call);
    if (this.#open && isSame(call.caseId, this.#open.id)) return this.#open.serve(call);
    if (!this.#closed.has(call.caseId)) return refuse({ status: 404, why: "no case has its `case_id`" });
    const late = { status: 410, why: "it came after its case, this one or an earlier one, had been closed" };
    // A case that hung has not passed, and must not cost a second one.
    return this.#closed.get(call.caseId) ? late : refuse(late);
  }

  #note(refusal: string): void {
    if (this.#refusals.size < MOST_REFUSALS) this.#refusals.add(refusal);
  }
}
