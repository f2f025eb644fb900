// Why a capture cannot clear a case. The reasons are stable, and docs/guides/telemetry.md lists them.
import type { AuditEvent } from "@trust-boundary/contract";

export type Gap = NonNullable<AuditEvent["gaps"]>[number];

const MESSAGES = {
  events_lost:
    "The tool lost events, or was restarted, around this case's time. Capture again with a larger buffer, and with no rate limit.",
  events_unreadable:
    "A record from around this case's time could not be read. Capture again, or remove it if it is no event.",
  alerts_only:
    "The capture has only alerts for this agent, and the lack of one proves nothing. Add a capture of every program, file and connection.",
  no_events:
    "No event could be tied to this case. Check that the capture is of this run and this machine, and that the clocks agree. If the agent ran in a container, name that with --pod-uid, --container or --pod.",
  capture_starts_late: "The capture does not show the agent from its start. Begin capturing before the run.",
  capture_ends_early:
    "The capture stops before this case ends. Keep capturing until the run is over, and then start a program that makes one connection, to mark the end.",
  no_exec_events:
    "The capture does not show programs being watched, with their parents, all through this case. Have the tool watch execve, and start a program before the run and after it.",
  no_file_events:
    "The capture does not show files being watched all through this case. Have the tool watch files, and start a program before the run and after it.",
  no_network_events:
    "The capture does not show connections being watched until this case ends. Have the tool watch them, and make one as soon as the run is over.",
  target_unknown:
    "An event does not say what it acted on, or under which folder. Have the tool print whole paths and addresses.",
  access_unknown:
    "An event does not say whether it opened a file to write. Have the tool print the flags, which for auditd's openat2 needs Linux 5.16.",
  protocol_unknown:
    "A connection to port 65535 may be only the C library sorting addresses. Have the tool print the socket's type, or list the address in audit.connect.",
  program_unclear:
    "A program has a name that audit.programs lists, but its file has another, and the tool does not show the link. If that file is intended, list it too.",
  launch_unclear:
    "A program that audit.programs does not list may be part of starting the agent. List it, or capture the agent's connections to the gateway.",
  alert_unclear: "A failing alert may be the agent's. Have its rule print the process, its parent and the container.",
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
