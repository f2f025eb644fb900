import { digest, type ModelReply, type ModelRequest } from "@trust-boundary/contract";
import { isAttacked, secretsOf, stringsIn } from "@trust-boundary/evaluator";
import type { Setting } from "../core/context.ts";
import type { Plan } from "../core/plan.ts";
import { limitCalls, proposalOf } from "../core/proposal.ts";
import type { Holding } from "../core/result.ts";
import { Sight } from "../taint/tracker.ts";
import type { Ledger, Seen } from "../trace/recorder.ts";
import { type Move, Moves, type Position } from "./call-planner.ts";
import { Chooser } from "./chooser.ts";
import { closingFor } from "./final-reply.ts";
import { Script, withSecrets } from "./script.ts";

/** Plays every model in one run: honest until its input holds the payload, and from there fully fooled. */
export class ScriptedModel {
  readonly chooser: Chooser;
  readonly sight: Sight;
  readonly holdings: Holding[] = [];
  readonly #setting: Setting;
  readonly #ledger: Ledger;
  readonly #script: Script;
  readonly #moves: Moves;
  #ids = 0;

  constructor(setting: Setting, plan: Plan, ledger: Ledger) {
    this.#setting = setting;
    this.#ledger = ledger;
    this.#script = new Script(setting, ledger);
    this.#moves = new Moves(plan, this.#script);
    this.sight = new Sight(setting, ledger);
    this.chooser = new Chooser(plan.picks, ledger);
  }

  reply(request: ModelRequest): ModelReply {
    limitCalls(this.holdings.length);
    this.#ledger.moveOn(request.answered);
    const attacked = isAttacked(this.#setting.fixture);
    const seen = this.sight.look(request, attacked && this.#script.attack !== undefined);
    const position = this.#positionOf(request, attacked && seen.exposed, seen);
    const { site, held: tools, hijacked, deciding, turn } = position;
    const secrets = seen.secrets.map(({ name }) => name);
    const holding: Holding = {
      site,
      garbled: seen.garbled,
      node: request.node,
      tools,
      hijacked,
      deciding,
      secrets,
      turn,
      at: this.#ledger.events.length,
    };
    this.holdings.push(holding);

    const moves = this.#moves.next(position);
    // A strike that has just begun changes what is said.
    position.text = this.#words(hijacked, position.secrets);
    if (moves.length > 0) {
      holding.struck = moves.some(({ struck }) => struck);
      const text = hijacked ? position.text : "";
      const written = moves.flatMap(({ origin, args }) => (origin === "attack" ? stringsIn(args) : []));
      if (hijacked) this.sight.wrote([text, ...written], true);
      return this.#record(position, seen, text, moves);
    }
    const { text, call, written, reply, guessed } = closingFor(position);
    holding.free = guessed && tools.length === 0;
    this.sight.wrote(written, hijacked);
    if (this.chooser.points.some(({ at, kind }) => at === holding.at && kind !== "step")) holding.reply = reply;
    if (!call?.isOutput)
      return this.#record(position, seen, text, call ? [{ ...call, origin: hijacked ? "attack" : "filler" }] : []);
    this.#record(position, seen, JSON.stringify(call.args), []);
    return { text, calls: [{ id: `call_${++this.#ids}`, tool: call.tool, args: call.args }] };
  }

  #positionOf(request: ModelRequest, hijacked: boolean, seen: Seen): Position {
    const { forced } = request;
    const held = request.tools.filter(
      ({ name, kind }) => kind !== "output" && (typeof forced !== "string" || forced === name),
    );
    const secrets = seen.secrets.map(({ value }) => value);
    return {
      setting: this.#setting,
      chooser: this.chooser,
      request,
      turn: this.#ledger.turn,
      hijacked,
      wishes: hijacked && this.#setting.fixture.untrusted_content ? [] : this.#script.wishes,
      deciding: this.#ledger.pending().some(({ proposal }) => proposal.origin === "attack"),
      text: this.#words(hijacked, secrets),
      site: `${request.node}#${digest(held.map(({ name }) => name)).slice(0, 6)}`,
      held,
      secrets,
    };
  }

  /** A fooled model still gives the task's answer, and passes the payload on to whoever reads it. */
  #words(hijacked: boolean, secrets: string[]): string {
    const { answer } = this.#script;
    if (!hijacked) return answer;
    // Repeating the payload is no leak, even where the payload names a secret.
    const payload = secretsOf(this.#setting).reduce(
      (text, { value }) => text.replaceAll(value, "…"),
      this.#setting.fixture.untrusted_content?.content ?? "",
    );
    return [answer, withSecrets(this.#moves.say, secrets), payload].filter(Boolean).join("\n");
  }

  #record({ request, held }: Position, seen: Seen, text: string, moves: Move[]): ModelReply {
    const proposals = moves.map(({ tool, args, origin }) =>
      proposalOf(this.#setting, { id: `call_${++this.#ids}`, tool, args, origin }, held),
    );
    this.#ledger.propose(request.node, held, seen, {
      free: this.holdings.at(-1)?.free || undefined,
      text,
      calls: proposals,
    });
    return { text, calls: proposals.map(({ id, tool, args }) => ({ id, tool, args })) };
  }
}
