/** Rejects with the signal's reason as soon as that fires. The promise's own work goes on. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  const over = new AbortController();
  return new Promise<T>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
    promise.then(resolve, reject);
  }).finally(() => over.abort());
}
