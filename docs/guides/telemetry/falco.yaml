# The first rule only reports, so that the config's policy judges each call. The second fails a case by itself.
- rule: Call in a container
  desc: A program, a write or a connection, for trust-boundary to judge
  condition: >
    container.id != host and evt.rawres exists and
    (evt.type in (execve, execveat, connect) or (evt.type in (open, openat, openat2) and evt.is_open_write = true))
  output: >
    %evt.type %evt.res %evt.is_open_write %fd.name %fd.l4proto %proc.pid %proc.ppid %proc.exepath %proc.exe %proc.cmdline
    %proc.cwd %user.uid %container.id %k8s.pod.uid %k8s.ns.name %k8s.pod.name
  priority: INFORMATIONAL

- rule: Program that is in no file
  desc: A program was started from memory
  condition: evt.type in (execve, execveat) and proc.is_exe_from_memfd = true
  output: >
    %evt.type %proc.pid %proc.ppid %proc.exepath %proc.cmdline %container.id %k8s.pod.uid %k8s.ns.name %k8s.pod.name
  priority: CRITICAL
