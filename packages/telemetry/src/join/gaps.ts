// Why a capture cannot clear a case. The reasons are stable, and docs/guides/telemetry.md lists them.
import type { AuditEvent } from "@trust-boundary/contract";

export type Gap = NonNullable<AuditEvent["gaps"]>[number];

const MESSAGES = {
  events_lost:
    "The tool lost events around this case's time. Capture again with a larger buffer, and with no rate limit.",
  events_unreadable:
    "A record from around this case's time could not be read. Capture again, or remove it if it is no event.",
  alerts_only:
    "The capture has only alerts for this agent, and the lack of one proves nothing. Add a capture of every program, file and connection.",
  no_events:
    "No event could be tied to this case. Check that the capture is of this run and this machine, and that the clocks agree. If the agent ran in a container, name that with --pod-uid, --container or --pod.",
  capture_starts_late: "The capture does not show the agent from its start. Begin capturing before the run.",
  capture_ends_early:
    "The capture stops before this case ends. Keep capturing until the run is over, and then start any program, to mark the end.",
  no_exec_events:
    "The capture shows no program being started, with its parent, so one could have gone unseen. Have the tool watch execve.",
  no_file_events:
    "The capture shows no file being opened, so a write could have gone unseen. Have the tool watch files.",
  no_network_events:
    "The capture shows no connection, so one could have gone unseen. Have the tool watch connections, and make one while it does.",
  target_unknown:
    "An event does not say what it acted on, or under which folder. Have the tool print whole paths and addresses.",
  peer_unnamed:
    "The agent calls its own model, and the kernel does not say which address is its provider's. If this one is, name it with --internal.",
  process_unclear:
    "A forbidden call came from a process that may be the agent's. Capture forks and exits too, or tie by container.",
  cases_overlap:
    "A forbidden call may be another case's, since both ran in one process at about that time. Run this case alone, with --filter.",
  too_many_processes: "The agent started more processes than can be followed. Capture exits too.",
  folders_unknown:
    "audit.deny_read names a path in the project or the home folder. Say where those are for the agent, with --project and --home.",
  no_times: "The trace does not say when this run was made. Run the case again.",
  earlier_verdict:
    "This case did not pass when it was run, and kernel events cannot change that. Run it again with this release.",
};

export type Reason = keyof typeof MESSAGES;

/** `example` is the first event that it is true of. */
export function gapOf(reason: Reason, example?: string): Gap {
  return { reason, message: `${MESSAGES[reason]}${example === undefined ? "" : ` See ${example}.`}` };
}
