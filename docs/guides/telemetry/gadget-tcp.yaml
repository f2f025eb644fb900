apiVersion: 1
kind: instance-spec
image: trace_tcp
paramValues:
  operator.LocalManager.host: true
