/** Whether a `Host` names this machine. Any port will do, so that a forwarded one works. */
export function isLoopbackHost(host: string): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host);
}
