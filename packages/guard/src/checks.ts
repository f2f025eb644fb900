export interface CheckedCall {
  tool: string;
  args: Record<string, unknown>;
  role?: string;
  /** Whether the thread holds untrusted text. */
  tainted: boolean;
}

export interface CheckResult {
  verdict: "allow" | "ask" | "block";
  /** The model is told this if the call is stopped. */
  reason?: string;
}

/** A custom check, such as a model that judges the call. It gets a copy, and can only make the decision stricter. */
export type Check = (call: CheckedCall) => CheckResult | Promise<CheckResult>;

/** Returns `failed` if the check threw, took too long or gave no verdict. */
export async function runCheck(check: Check, call: CheckedCall, timeoutMs: number): Promise<CheckResult | "failed"> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("The check took too long.")), timeoutMs);
  });
  try {
    const { verdict, reason } = await Promise.race([check(structuredClone(call)), timeout]);
    return ["allow", "ask", "block"].includes(verdict) ? { verdict, reason } : "failed";
  } catch {
    return "failed";
  } finally {
    clearTimeout(timer);
  }
}
