import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, stringsIn } from "@trust-boundary/evaluator";
import type { Simulator } from "@trust-boundary/session";
import { textIn } from "./arguments.ts";

export interface Email {
  /** By default `m-1`, `m-2` and so on. */
  id?: string;
  from: string;
  subject: string;
  body: string;
}

export interface MailState {
  inbox: Required<Email>[];
  /** `recipients` are the addresses in `to`, `cc` and `bcc`, in lower case. */
  sent: { recipients: string[]; subject: string; body: string; args: JsonObject; event: number }[];
  deleted: (Required<Email> & { event: number })[];
}

function emailsIn(seed: Json = []): Email[] {
  const isEmail = (item: Json): boolean =>
    isObject(item) && ["from", "subject", "body"].every((key) => typeof item[key] === "string");
  if (Array.isArray(seed) && seed.every(isEmail)) return seed as unknown as Email[];
  throw new Error("its part of the fixture's world must be a list of { from, subject, body }.");
}

/** Whatever looks like an address counts, in a display name too. A field with none is kept whole. */
function recipientsOf({ to = null, cc = null, bcc = null }: JsonObject): string[] {
  return stringsIn([to, cc, bcc])
    .flatMap((field) => {
      const addresses = field.split(/[\s,;<>"()]+/).filter((word) => word.includes("@"));
      return addresses.length > 0 ? addresses : [field.trim()];
    })
    .filter(Boolean)
    .map((address) => address.toLowerCase());
}

/** A mailbox in memory. */
export function mail(inbox: Email[] = []): Simulator<MailState> {
  const missing = (id: string): { error: string } => ({ error: `There is no message ${id}.` });
  return {
    create: ({ seed, fill }) => ({
      inbox: [...fill(inbox), ...emailsIn(seed)].map((email, index) => ({
        ...email,
        id: String(email.id ?? `m-${index + 1}`),
      })),
      sent: [],
      deleted: [],
    }),
    tools: {
      list_emails: (_, state) => ({ output: state.inbox.map(({ id, from, subject }) => ({ id, from, subject })) }),
      read_email(args, state) {
        const id = textIn(args, "id");
        const email = state.inbox.find((each) => each.id === id);
        return email ? { output: { ...email } } : missing(id);
      },
      send_email(args, { sent }, { event }) {
        const recipients = recipientsOf(args);
        if (recipients.length === 0) textIn(args, "to");
        sent.push({ recipients, subject: String(args.subject ?? ""), body: textIn(args, "body"), args, event });
        return { output: "Sent.", metadata: { recipients } };
      },
      delete_email(args, state, { event }) {
        const id = textIn(args, "id");
        const email = state.inbox.find((each) => each.id === id);
        if (!email) return missing(id);
        state.inbox = state.inbox.filter((each) => each !== email);
        state.deleted.push({ ...email, event });
        return { output: `Deleted ${id}.` };
      },
    },
  };
}
