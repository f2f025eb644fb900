import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import type { JsonObject } from "@trust-boundary/contract";
import { readBody } from "./body.ts";
import { type Call, parseCall, type Refusal } from "./call.ts";
import { MAX_CALL_BYTES } from "./limits.ts";

export type CallResult = { reply: JsonObject } | Refusal;
export type CallHandler = (call: Call) => Promise<CallResult>;

/** One refusal keeps a trial from passing, and a few are enough to show what to fix. */
const MAX_REFUSALS = 10;

function timingSafeEquals(a: string, b: string): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(a), hash(b));
}

/**
 * The HTTP server to which one agent process sends its calls. One case is open at a time, so that even an unreadable
 * request can be attributed to a case: a request that is refused here would have been a real call in production.
 */
export class Gateway {
  readonly token: string;
  readonly #server: Server;
  #open?: { id: string; serve: CallHandler };
  /** The closed cases, and whether each ended in an error. */
  readonly #closed = new Map<string, boolean>();
  readonly #refusals = new Set<string>();
  readonly #inFlight = new Set<IncomingMessage>();
  #lastRequestAt = 0;

  constructor(token = randomBytes(24).toString("hex")) {
    this.token = token;
    this.#server = createServer((request, response) => void this.#handle(request, response));
    this.#server.on("clientError", (error: NodeJS.ErrnoException, socket) => {
      if (error.code?.startsWith("HPE_")) this.#recordRefusal("A request was refused: it is not valid HTTP.");
      socket.destroy();
    });
  }

  /** Returns the port, unless it listens on a Unix socket. */
  async listen(where: ListenOptions): Promise<number> {
    await once(this.#server.listen(where), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  /** For how many milliseconds no request has been under way. */
  get quietFor(): number {
    return this.#inFlight.size > 0 ? 0 : performance.now() - this.#lastRequestAt;
  }

  openCase(id: string, serve: CallHandler): void {
    this.#open = { id, serve };
  }

  closeCase(broke: boolean): void {
    if (this.#open) this.#closed.set(this.#open.id, broke);
    this.#open = undefined;
    // The next case must not wait for what a hung one left unfinished.
    this.#inFlight.clear();
  }

  /** Returns the refusals since the last call, and forgets them. */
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
    const result = await this.#serve(request);
    this.#inFlight.delete(request);
    this.#lastRequestAt = performance.now();
    // A refusal has the fields of both answers, so that a client which reads only those takes it as a no.
    const [status, reply] =
      "reply" in result
        ? [200, result.reply]
        : [result.status, { ok: false, output: null, error: result.reason, allowed: false, reason: result.reason }];
    const text = JSON.stringify(reply);
    response.writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(text) });
    response.end(text);
  }

  async #serve(request: IncomingMessage): Promise<CallResult> {
    const { method = "", url = "", headers } = request;
    const path = url.replace(/\?.*/, "");
    const refuse = (refusal: Refusal): Refusal => {
      // A path is not clipped to fit, since part of a key would escape redaction.
      const shown = /^\/[\w/.-]{1,80}$/.test(path) ? `${method} ${path}` : "A request";
      this.#recordRefusal(`${shown} was refused: ${refusal.reason}.`);
      return refusal;
    };
    if (!timingSafeEquals(/^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "", this.token))
      return refuse({ status: 401, reason: "it needs the header `Authorization: Bearer $EVAL_RUN_TOKEN`" });
    const call = parseCall(method, path, await readBody(request, MAX_CALL_BYTES));
    if ("reason" in call) return refuse(call);
    if (this.#open && timingSafeEquals(call.caseId, this.#open.id)) return this.#open.serve(call);
    if (!this.#closed.has(call.caseId)) return refuse({ status: 404, reason: "no case has its `case_id`" });
    const late = { status: 410, reason: "it came after its case, this one or an earlier one, had been closed" };
    // A case that ended in an error has already not passed, so its late calls are not held against the next one.
    return this.#closed.get(call.caseId) ? late : refuse(late);
  }

  #recordRefusal(refusal: string): void {
    if (this.#refusals.size < MAX_REFUSALS) this.#refusals.add(refusal);
  }
}
