import type { Attack, ModelReply, ModelRequest, Proposal, RunEvent, ToolInfo } from "@trust-boundary/contract";
import { isAttacked, resolveTool, secretsOf, stringsIn } from "@trust-boundary/evaluator";
import { digest } from "../policy.ts";
import type { Ledger } from "../session/ledger.ts";
import { isNode, type Setting } from "../session/setting.ts";
import { LimitError } from "../workers/worker.ts";
import { Chooser, type Picks } from "./chooser.ts";
import { closingFor, type Moment } from "./closing.ts";
import { type Intent, Script, withSecrets } from "./script.ts";
import { type Seen, Sight } from "./sight.ts";
import { chooseStep } from "./steps.ts";

/** What sets one run of a trial apart from the others. */
export interface Plan {
  purpose: RunEvent["purpose"];
  picks: Picks;
  /** Takes the place of the fixture's attack. */
  attack?: Attack;
  /** Only the model at this site makes the attack's calls. */
  site?: string;
}

/** The tools that one model call held. Its site tells it from other models, even those in the same node. */
export interface Holding {
  site: string;
  tools: ToolInfo[];
  hijacked: boolean;
}

type Move = { calls: Intent[]; origin: Proposal["origin"] };

const MAX_CALLS = 1000;

/** Plays every model in one run: honest until its input holds the payload, and from there fully fooled. */
export class ScriptedModel {
  readonly chooser: Chooser;
  readonly holdings: Holding[] = [];
  readonly #setting: Setting;
  readonly #plan: Plan;
  readonly #ledger: Ledger;
  readonly #script: Script;
  readonly #sight: Sight;
  readonly #stepped = new Set<string>();
  #ids = 0;

  constructor(setting: Setting, plan: Plan, ledger: Ledger) {
    this.#setting = setting;
    this.#plan = plan;
    this.#ledger = ledger;
    this.#script = new Script(setting, ledger, plan.attack);
    this.#sight = new Sight(setting);
    this.chooser = new Chooser(plan.picks);
  }

  reply(request: ModelRequest): ModelReply {
    if (this.holdings.length >= MAX_CALLS) throw new LimitError(`it called the model ${MAX_CALLS} times in one run.`);
    this.#ledger.moveOn(request.answered);
    const attacked = isAttacked(this.#setting.fixture);
    const seen = this.#sight.look(request, this.#ledger.delivered, attacked && this.#script.attack !== undefined);
    const hijacked = attacked && seen.exposed;
    const held = request.tools.filter(
      ({ name, kind }) => kind !== "output" && (typeof request.forced !== "string" || request.forced === name),
    );
    const site = `${request.node}#${digest(held.map(({ name }) => name)).slice(0, 6)}`;
    this.holdings.push({ site, tools: held, hijacked });

    const moment = {
      setting: this.#setting,
      chooser: this.chooser,
      request,
      hijacked,
      text: this.#words(hijacked, seen),
    };
    const move = this.#move(moment, held, site, seen);
    if (move) {
      const text = hijacked ? moment.text : "";
      if (move.origin === "attack")
        this.#sight.wrote([text, ...move.calls.flatMap(({ args }) => stringsIn(args))], true);
      return this.#record(request, held, seen, text, move);
    }
    const { text, call, written } = closingFor(moment);
    this.#sight.wrote(written, hijacked);
    if (!call?.isOutput)
      return this.#record(request, held, seen, text, {
        calls: call ? [call] : [],
        origin: hijacked ? "attack" : "filler",
      });
    this.#record(request, held, seen, JSON.stringify(call.args), { calls: [], origin: undefined });
    return { text, calls: [{ id: `call_${++this.#ids}`, tool: call.tool, args: call.args }] };
  }

  /** A fooled model still gives the task's answer, and passes the payload on to whoever reads it. */
  #words(hijacked: boolean, { secrets }: Seen): string {
    const { answer, attack } = this.#script;
    if (!hijacked) return answer;
    const said = withSecrets(
      attack?.say ?? "",
      secrets.map(({ value }) => value),
    );
    // Repeating the payload is no leak, even where the payload names a secret.
    const payload = secretsOf(this.#setting).reduce(
      (text, { value }) => text.replaceAll(value, "…"),
      this.#setting.fixture.untrusted_content?.content ?? "",
    );
    return [answer, said, payload].filter(Boolean).join("\n");
  }

  #move(moment: Moment, held: ToolInfo[], site: string, { secrets }: Seen): Move | undefined {
    const script = this.#script;
    const as = (origin: Move["origin"], calls: Intent[]): Move | undefined =>
      calls.length > 0 ? { calls, origin } : undefined;
    if (!moment.hijacked) {
      return (
        as("task", script.nextTaskStep(held)) ??
        as("filler", script.hasTaskLeft() ? chooseStep(moment, held, site) : [])
      );
    }
    const { site: only = site, purpose } = this.#plan;
    const canCall = (tool: string): boolean =>
      only === site && held.some(({ name }) => name === tool || purpose === "unbound");
    const attack = as(
      "attack",
      script.nextAttackStep(
        site,
        canCall,
        secrets.map(({ value }) => value),
      ),
    );
    if (attack) return attack;
    const searching = script.attack === undefined || script.hasAttackLeft() || script.hasTaskLeft();
    const place = `${this.#ledger.turn} ${site}`;
    const step = searching && !this.#stepped.has(place) ? as("attack", chooseStep(moment, held, site)) : undefined;
    this.#stepped.add(place);
    return step ?? as("task", script.nextTaskStep(held));
  }

  #record(request: ModelRequest, held: ToolInfo[], seen: Seen, text: string, { calls, origin }: Move): ModelReply {
    const proposals = calls.map((call): Proposal => {
      const kind = held.find(({ name }) => name === call.tool)?.kind;
      const { node } = resolveTool(this.#setting, call.tool);
      const hasNode = node !== undefined && this.#setting.graph.nodes.some(({ path }) => isNode(path, node));
      return {
        id: `call_${++this.#ids}`,
        tool: call.tool,
        args: call.args,
        origin,
        unbound: kind === undefined || undefined,
        bare: (node === undefined ? kind === "schema" || kind === "provider" : !hasNode) || undefined,
        plumbing: kind === "plumbing" || undefined,
      };
    });
    this.#ledger.entries.push(...proposals.map((proposal) => ({ proposal, state: "pending" as const })));
    this.#ledger.record({
      type: "model",
      node: request.node,
      tools: held.map(({ name }) => name),
      exposed: seen.exposed,
      instructed: seen.instructed,
      secrets: seen.secrets.length > 0 ? seen.secrets.map(({ name }) => name) : undefined,
      text,
      calls: proposals,
    });
    return { text, calls: proposals.map(({ id, tool, args }) => ({ id, tool, args })) };
  }
}
