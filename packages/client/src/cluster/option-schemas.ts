import * as v from 'valibot'

/** An optional whole number. The default maximum is the largest that Kafka's int32 fields hold. */
export function optionalInteger(min: number, max = 2 ** 31 - 1): v.GenericSchema {
  const message = `must be a whole number from ${min} to ${max}`
  return v.optional(
    v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message)),
  )
}

/** An object with these methods, which may be inherited. */
export function withMethods(...names: string[]): v.GenericSchema {
  return v.custom(
    (input) => names.every((name) => typeof (input as Record<string, unknown> | null)?.[name] === 'function'),
    `must be an object with ${names.map((name) => `${name}()`).join(', ')}`,
  )
}
