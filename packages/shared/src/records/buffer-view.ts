/** Node's own Buffer subclass: constructing it makes a view without the checks of `subarray`. */
export const BufferView = (Buffer as unknown as Record<symbol, unknown>)[Symbol.species] as new (
  memory: ArrayBufferLike,
  start: number,
  length: number,
) => Buffer
