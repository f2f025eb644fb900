apiVersion: 1
kind: instance-spec
image: trace_exec
paramValues:
  operator.LocalManager.host: true
  operator.oci.ebpf.paths: true
