apiVersion: tracee.aquasec.com/v1beta1
kind: Policy
metadata:
  name: trust-boundary
  annotations:
    description: Processes, files, connections and tries at more rights
spec:
  scope: [global]
  rules:
    - event: sched_process_fork
    - event: sched_process_exec
    - event: sched_process_exit
    - event: security_file_open
    - event: security_inode_unlink
    - event: security_inode_rename
    - event: link
    - event: linkat
    - event: security_socket_connect
    - event: security_socket_listen
    - event: security_socket_accept
    - event: unshare
    - event: setns
    - event: mount
    - event: ptrace
