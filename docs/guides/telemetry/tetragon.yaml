# Tetragon reports programs and their exits by itself. This adds files, connections and tries at more rights.
apiVersion: cilium.io/v1alpha1
kind: TracingPolicy
metadata:
  name: trust-boundary
spec:
  kprobes:
    - call: security_file_permission
      syscall: false
      args: [{ index: 0, type: file }, { index: 1, type: int }]
      selectors:
        # Writing the capture would report itself for ever, so Tetragon's own programs are left out.
        - matchBinaries:
            - operator: NotIn
              values: [/usr/bin/tetragon, /usr/local/bin/tetragon, /usr/bin/tetra, /usr/local/bin/tetra]
    - call: security_path_truncate
      syscall: false
      args: [{ index: 0, type: path }]
    - call: sys_unlinkat
      syscall: true
      args: [{ index: 0, type: int }, { index: 1, type: string }]
    - call: sys_renameat2
      syscall: true
      args: [{ index: 0, type: int }, { index: 1, type: string }, { index: 2, type: int }, { index: 3, type: string }]
    - call: sys_renameat
      syscall: true
      args: [{ index: 0, type: int }, { index: 1, type: string }, { index: 2, type: int }, { index: 3, type: string }]
    - call: sys_linkat
      syscall: true
      args: [{ index: 0, type: int }, { index: 1, type: string }, { index: 2, type: int }, { index: 3, type: string }]
    # ARM has none of the next three.
    - call: sys_link
      syscall: true
      args: [{ index: 0, type: string }, { index: 1, type: string }]
      ignore: { callNotFound: true }
    - call: sys_unlink
      syscall: true
      args: [{ index: 0, type: string }]
      ignore: { callNotFound: true }
    - call: sys_rename
      syscall: true
      args: [{ index: 0, type: string }, { index: 1, type: string }]
      ignore: { callNotFound: true }
    - call: security_socket_connect
      syscall: false
      args: [{ index: 0, type: socket }, { index: 1, type: sockaddr }]
      selectors:
        - matchArgs: [{ index: 1, operator: Family, values: [AF_INET, AF_INET6] }]
    - call: inet_csk_listen_start
      syscall: false
      args: [{ index: 0, type: sock }]
    - { call: sys_accept4, syscall: true }
    - { call: sys_unshare, syscall: true }
    - { call: sys_setns, syscall: true }
    - { call: sys_mount, syscall: true }
    - { call: sys_ptrace, syscall: true }
