import { expect, it } from 'vitest'
import { headerKey } from './header-keys.ts'

it('tells apart keys that share a slot, and keys that are not ASCII', () => {
  const keys = ['trace-a-id', 'trbce-a-id', 'é', '\u00c3\u00a9', '', 'x'.repeat(100)].map((key) =>
    Buffer.from(key),
  )
  const all = [...keys, Buffer.from([0xe9]), Buffer.from([0xfd])]
  for (const key of [...all, ...all])
    expect(headerKey(Buffer.concat([Buffer.from('..'), key]), 2, key.length)).toBe(key.toString())
})
