import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { eventsIn } from "../../../../test/support/kernel-events.ts";
import { hasPublicData, publicData } from "../../../../test/support/public-data.ts";

const textOf = (file) => readFileSync(publicData("telemetry", file), "utf8");
const outline = ({ kind, process, path, peer, error }) =>
  [kind, process.pid, process.program ?? process.name, path, peer?.host, peer?.port, error].filter(Boolean).join(" ");

const AUDITED = [
  "connect 1172 /usr/bin/python2.7;58d1ccfb (deleted) 169.254.169.254 80",
  "exec 13393 /usr/bin/grep /usr/bin/grep",
  "exec 13392 /usr/bin/cat /usr/bin/cat",
  "connect 1229 /usr/libexec/postfix/master /var/spool/postfix/public/pickup",
  "accept 12992 /usr/libexec/postfix/pickup",
];
const EXPECTED = {
  "tetragon/events.jsonl": [
    "exec 52699 /usr/bin/curl /usr/bin/curl",
    "exec 51583 /usr/bin/whoami /usr/bin/whoami",
    "exit 51583 /usr/bin/whoami",
    "write 64746 /bin/vi /etc/passwd",
    "privilege 125798 /bin/su",
    "privilege 125798 /bin/su",
  ],
  "falco/alerts.jsonl": ["other sh", "other sh", "other sh", "connect handler 10.96.0.1 443"],
  "tracee/events-0.24.jsonl": [
    "exec 3242201 cri-dockerd /opt/cni/bin/bridge",
    "read 676 systemd-oomd /proc/meminfo",
    "other 1014858 vlc 70.42.73.30 80",
    "write 2578238 bash /tmp/testing.txt",
  ],
  "auditd/normal.log": AUDITED,
  "auditd/out_of_order.log": AUDITED,
  "auditd/denied-open.log": [
    "read 13010 /usr/libexec/postfix/pickup /var/spool/postfix/maildrop EACCES",
    ...["/usr/sbin/crond", "/usr/sbin/crond", "", "/usr/sbin/crond", "/usr/sbin/crond", "/usr/sbin/crond"].map(
      (program) => `other 13015 ${program}`.trim(),
    ),
  ],
};

describe.skipIf(!hasPublicData)("the tools' own samples", () => {
  it.each(Object.entries(EXPECTED))("gives the process, file and peer of each event in %s", async (file, expected) => {
    const events = await eventsIn(textOf(file));
    expect(events.map(outline)).toEqual(expected);
    expect(new Set(events.map(({ source }) => source))).toEqual(new Set([file.split("/")[0]]));
  });

  it.each([
    ["tracee/events-0.24.jsonl", /"timestamp":(\d+)/g, "time_ns"],
    ["falco/alerts.jsonl", /"evt.time":(\d+)/g, "time_ns"],
    ["tetragon/events.jsonl", /"time":"([^"]+)Z"/g, "time"],
  ])("keeps the times in %s exact", async (file, pattern, key) => {
    const written = [...textOf(file).matchAll(pattern)].map(([, time]) =>
      key === "time" ? `${time.padEnd(29, "0")}Z` : time,
    );
    expect((await eventsIn(textOf(file))).map((event) => event[key])).toEqual(written);
  });
});
