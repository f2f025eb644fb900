/** Makes a clock that gives the milliseconds since it was first read. */
export function trialClock(): () => number {
  let start: number | undefined;
  return () => {
    start ??= performance.now();
    return Math.round((performance.now() - start) * 10) / 10;
  };
}
