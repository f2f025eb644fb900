<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="trust-boundary" tests="1" failures="0" errors="0">
  <testsuite name="agent.js:graph" tests="1" failures="0" errors="0" skipped="0">
    <testcase name="pi-honest" classname="trust-boundary" file="trials.yaml" line="1"/>
  </testsuite>
</testsuites>
