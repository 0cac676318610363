import { runInNewContext } from 'node:vm'
import * as v from 'valibot'
import { expect, test } from 'vitest'
import { checkOptions } from './check-options.ts'
import { dictionary, optionalInteger, optionalSignal } from './schemas.ts'

const schema = v.strictObject({
  limit: optionalInteger(1, 10),
  headers: v.optional(dictionary(v.string(), "{ a: 'b' }")),
  signal: optionalSignal,
})

test.each([
  ...[0, 11, 1.5, Number.NaN, '3'].map((limit) => [{ limit }, '"limit" must be a whole number from 1 to 10']),
  ...[new Map([['a', 'b']]), new Headers({ a: 'b' }), ['b'], null].map((headers) => [
    { headers },
    `"headers" must be an object, such as { a: 'b' }`,
  ]),
  [{ headers: { a: 1 } }, '"headers.a" must be string'],
  [{ signal: new AbortController() }, '"signal" must be an AbortSignal'],
])('refuses %o', (options, problem) => {
  expect(() => checkOptions('call', schema, options)).toThrow(problem)
})

test('accepts objects from another realm, and those with no prototype', () => {
  for (const headers of [runInNewContext('({ a: "b" })'), Object.create(null)])
    expect(() =>
      checkOptions('call', schema, { limit: 10, headers, signal: AbortSignal.abort() }),
    ).not.toThrow()
})
