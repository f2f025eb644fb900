// What the tools say about themselves. Tracee, Inspektor Gadget and the kernel's audit code report lost events only
// in their logs, so a capture should hold those too.
import { type Fields, natural, type ParsedEvent, text } from "../core/fields.ts";
import { fromSeconds, timeAt } from "../core/time.ts";

const LOSS = /\blost (\d+)\b|\baudit_lost=(\d+)|\b(\d+) messages dropped|backlog limit exceeded/i;
/** A line of a Go program's log, of the kernel's audit messages, or of `auditctl -s`. */
const LOG_LINE =
  /^(time="[^"]*" )?level=\w+ |^(INFO|WARN|ERRO|FATA|DEBU)\[\d+\]|\baudit: (audit_|backlog)|^(enabled|failure|pid|rate_limit|backlog\w*|lost|loginuid_immutable) \d+( \w+)?$/;
const MAX_MESSAGE_LENGTH = 300;
/** A tool reports a loss when it next looks at its counters. */
const REPORT_DELAY_SECONDS = 60;

/** A tool's error counts as a loss, since it may have stopped watching. */
export function noticeOf(said: string, isError: boolean): ParsedEvent {
  const message = said.slice(0, MAX_MESSAGE_LENGTH);
  const match = LOSS.exec(said);
  const count = natural(match?.slice(1).find(Boolean));
  if (!isError && (!match || count === 0)) return { kind: "other", call: "notice", message };
  return { kind: "lost", call: "notice", message, loss: { count, before_s: REPORT_DELAY_SECONDS, after_s: 0 } };
}

export function noticeInLine(line: string): ParsedEvent | undefined {
  return LOG_LINE.test(line) ? noticeOf(line, /^(ERRO|FATA)|\blevel=(error|fatal) |^enabled 0$/.test(line)) : undefined;
}

/** Tracee's log has `level`, `ts` and `msg`, or their first letters. */
export function noticeInRecord(record: Fields): ParsedEvent | undefined {
  const [level, message] = [text(record.level ?? record.L), text(record.msg ?? record.M)];
  if (level === undefined || message === undefined) return undefined;
  const seconds = typeof record.ts === "number" ? fromSeconds(Math.ceil(record.ts)) : undefined;
  return { ...noticeOf(message, /^(error|fatal)$/i.test(level)), time_ns: seconds ?? timeAt(record, "time") };
}
