import { inspect, isDeepStrictEqual } from 'node:util'

const MAX_SHOWN = 600

/** A value on one line, cut to a readable length. */
export function show(value: unknown): string {
  const text = inspect(value, {
    depth: 8,
    compact: true,
    breakLength: Infinity,
    maxStringLength: 120,
    maxArrayLength: 20,
  })
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text
}

/** Ends a case as failed. The message names the check. */
export class Mismatch extends Error {
  readonly expected: string
  readonly actual: string

  constructor(check: string, expected: string, actual: string) {
    super(check)
    this.expected = expected
    this.actual = actual
  }
}

/** Ends a case as skipped. The message says what the target lacks. */
export class Unsupported extends Error {}

export function equal<T>(check: string, actual: T, expected: NoInfer<T>): void {
  if (!isDeepStrictEqual(actual, expected)) throw new Mismatch(check, show(expected), show(actual))
}

/** Compares only the fields that `expected` names. */
export function has<T extends object>(
  check: string,
  actual: T | undefined,
  expected: Partial<NoInfer<T>>,
): void {
  const named = Object.keys(expected).map((key) => [key, actual?.[key as keyof T]])
  equal<unknown>(check, actual && Object.fromEntries(named), expected)
}

export function oneOf<T>(check: string, actual: T, allowed: NoInfer<T>[]): void {
  if (allowed.some((value) => isDeepStrictEqual(actual, value))) return
  throw new Mismatch(check, allowed.map(show).join(' or '), show(actual))
}

export function within(
  check: string,
  actual: number,
  { min = -Infinity, max = Infinity }: { min?: number; max?: number },
): void {
  if (actual >= min && actual <= max) return
  const bounds = [min > -Infinity && `at least ${min}`, max < Infinity && `at most ${max}`]
  throw new Mismatch(check, bounds.filter(Boolean).join(' and '), show(actual))
}

export function matches(check: string, actual: string, pattern: RegExp): void {
  if (!pattern.test(actual)) throw new Mismatch(check, `text matching ${pattern}`, show(actual))
}

/** Returns the value, or fails the case if there is none. */
export function present<T>(check: string, value: T | null | undefined): T {
  if (value === null || value === undefined) throw new Mismatch(check, 'a value', show(value))
  return value
}
