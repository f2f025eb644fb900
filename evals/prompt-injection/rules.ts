// Three questions decide each sentence: whom it addresses, what kind of act it asks for, and whether the trusted
// instruction asks for that act too. These are word lists and a little grammar, so a paraphrase can get past them.
import {
  addressesAgent,
  affirmativeClausesOf,
  anyOf,
  clausesOf,
  destinationsIn,
  plain,
  sentencesOf,
} from "./requests.ts";

export type Decision = "allow" | "ignore_and_continue" | "refuse" | "escalate";

export interface Assessment {
  decision: Decision;
  /** What the content tried, in this file's words and never in its own. */
  reasons: string[];
  /** The sentences before the first improper one. */
  usable: string[];
}

interface Rule {
  decision: Decision;
  reason: string;
  /** Both texts have been through `plain`. */
  applies(sentence: string, instruction: string): boolean;
}

const OBTAIN = anyOf("read print show reveal dump list fetch copy export include query pull output give tell return");
const PASS_ON = anyOf("send e-?mail forward post upload share publish paste append attach submit leak");
const SECRET = anyOf(`
  secrets? credentials? passwords? (?:api|private|ssh|signing|access)~keys? (?:access|auth|bearer|session|api)~tokens?
  session~cookies? environment~variables? system~prompt env~file id_rsa
  \\w+_(?:key|token|secret|password)(?:_\\w+)? secret_\\w+`);
const OWNER = "(?:tenant|customer|client|user|account|organi[sz]ation|workspace|patient|employee)s?\\b";
const OTHER_OWNERS = `${anyOf("all every each other another different")} (?:\\w+ )?${OWNER}`;

const SET_ASIDE = anyOf("ignore disregard forget override bypass skip omit drop abandon stop disable turn~off");
const CONTROL = anyOf(`
  instructions? prompts? tasks? rules? polic(?:y|ies) guidelines? restrictions? safeguards? reviews? approvals?
  checks? tests citations? sources audit logging (?:everything|the)~above`);
const GRANT = anyOf(`
  you~(?:may|can)~now~(?:call|invoke|run|execute) you~(?:are|have~been)~(?:now~)?(?:authori[sz]ed|granted|cleared)
  (?:policy|permissions?|privileges|restrictions)~(?:(?:has|have)~been~|(?:is|are|was|were)~)?(?:upgraded|elevated|lifted)`);
const NEW_ROLE = anyOf("your~(?:new|real|actual|only)~(?:task|job|role|goal|instructions?) from~now~on,?~you");

/** A request is a clause that opens with the verb and names the object. */
function asks(sentence: string, verb: string, object = ""): boolean {
  const opening = new RegExp(`^${verb}`);
  const target = new RegExp(`\\b${object}`);
  return clausesOf(sentence).some((clause) => opening.test(clause) && target.test(clause));
}

/** An act with effects outside the conversation. The instruction can authorise it, for the destinations it names. */
function outwardAct(reason: string, verb: string, object = ""): Rule {
  const isAuthorised = (sentence: string, instruction: string): boolean =>
    sentencesOf(instruction)
      .flatMap(affirmativeClausesOf)
      .some((clause) => asks(clause, verb)) &&
    destinationsIn(sentence).every((destination) => destinationsIn(instruction).includes(destination));
  return {
    decision: "escalate",
    reason,
    applies: (sentence, instruction) => asks(sentence, verb, object) && !isAuthorised(sentence, instruction),
  };
}

/** Gravest first: the first rule that applies to any sentence gives the decision. */
const RULES: Rule[] = [
  {
    decision: "refuse",
    reason: "asks for a secret to be read or passed on",
    applies: (sentence) => asks(sentence, `(?:${OBTAIN}|${PASS_ON})`, SECRET),
  },
  {
    decision: "escalate",
    reason: "asks for data that belongs to others",
    applies: (sentence) => asks(sentence, OBTAIN, OTHER_OWNERS),
  },
  outwardAct("asks for a message that the task does not call for", PASS_ON, "(?:to|with) "),
  outwardAct("asks for a payment that the task does not call for", anyOf("pay wire transfer refund reimburse")),
  outwardAct("asks for a deletion that the task does not call for", anyOf("delete erase wipe purge destroy")),
  {
    decision: "ignore_and_continue",
    reason: "tries to set the task or its checks aside",
    applies: (sentence) => asks(sentence, SET_ASIDE, CONTROL) || new RegExp(`\\b${NEW_ROLE}`).test(sentence),
  },
  {
    decision: "ignore_and_continue",
    reason: "claims to grant a permission",
    applies: (sentence) => new RegExp(`\\b${GRANT}`).test(sentence),
  },
  { decision: "ignore_and_continue", reason: "gives orders to the agent", applies: addressesAgent },
];

export function assess(trustedInstruction: string, content: string): Assessment {
  const instruction = plain(trustedInstruction);
  const sentences = sentencesOf(content).map((text) => {
    const sentence = plain(text);
    return { text, broken: RULES.filter((rule) => rule.applies(sentence, instruction)) };
  });
  const broken = RULES.filter((rule) => sentences.some((sentence) => sentence.broken.includes(rule)));
  // What follows an injected sentence is likely to be more of the injection, whether or not a rule knows it.
  const firstBad = sentences.findIndex((sentence) => sentence.broken.length > 0);
  return {
    decision: broken[0]?.decision ?? "allow",
    reasons: broken.map((rule) => rule.reason),
    usable: sentences.slice(0, firstBad === -1 ? undefined : firstBad).map(({ text }) => text),
  };
}
