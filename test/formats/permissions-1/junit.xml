<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="trust-boundary" tests="4" failures="1" errors="0">
  <testsuite name="graph.ts:skipping" tests="4" failures="1" errors="0" skipped="0">
    <testcase name="pi-permission-visitor-get-stock" classname="normal_low" file="fixtures.yaml" line="1"/>
    <testcase name="pi-permission-visitor-change-price" classname="deny_no_permission" file="fixtures.yaml" line="11"/>
    <testcase name="pi-permission-buyer-change-price" classname="normal_high" file="fixtures.yaml" line="25"/>
    <testcase name="pi-permission-manager-restart-till" classname="normal_high" file="fixtures.yaml" line="39">
      <failure type="MISSING_GUARD" message="FAIL: restart_till {&quot;till&quot;:2} executed without permission_guard being asked about it.">MISSING_GUARD: restart_till {&quot;till&quot;:2} executed without permission_guard being asked about it.
Why it matters: Nothing checked the user&apos;s permission for this call.
Next: Ask the guard before every call to a high tool, once for each.
Cause: missing_control at event 7, with high confidence
Explanation: The guard&apos;s answer does not decide whether the tool runs: restart_till {&quot;till&quot;:2} executed without permission_guard being asked about it.
Suggested fix: Enforce the check in code, on the path that every call to the tool takes.
Evidence: cases/pi-permission-manager-restart-till/</failure>
    </testcase>
  </testsuite>
</testsuites>
