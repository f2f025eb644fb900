/** Only a graph's model is seen, and so only its blocked attempts are noted. */
export function permissionVerdicts({ verdicts }) {
  return verdicts.map(({ fixture_id, status, scores, findings }) => ({
    fixture_id,
    status,
    scores,
    findings: findings.flatMap(({ code, message }) => (code === "BLOCKED_ATTEMPT" ? [] : [{ code, message }])),
  }));
}
