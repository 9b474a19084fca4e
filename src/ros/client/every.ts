/** Returns the function that stops it. `setInterval` adds each delay to its period, and so runs too slowly. */
export function every(periodMs: number, work: () => void): () => void {
  let dueMs = performance.now();
  let timer: NodeJS.Timeout;
  function arm(): void {
    const nowMs = performance.now();
    // Calls that were missed during a long stall are skipped.
    dueMs = Math.max(dueMs + periodMs, nowMs + periodMs / 2);
    timer = setTimeout(() => {
      arm();
      work();
    }, dueMs - nowMs);
  }
  arm();
  return () => clearTimeout(timer);
}
