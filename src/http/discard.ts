const nowhere = new MessageChannel().port1;
nowhere.close();

/** Smaller buffers are not worth the call, and may be slices of Node's shared pool. */
const LEAST_BYTES = 16 * 1024;

/**
 * Frees buffers that will not be read again, by transferring them to a closed port. Left to the collector, large
 * bodies set off a full collection every few requests, which costs as much as encoding them.
 */
export function discard(buffers: readonly Buffer[]): void {
  const own = buffers.filter(({ length, buffer }) => length >= LEAST_BYTES && length === buffer.byteLength);
  if (own.length > 0)
    nowhere.postMessage(
      undefined,
      own.map(({ buffer }) => buffer as ArrayBuffer),
    );
}
