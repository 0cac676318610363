import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { orders } from '../testing/store-context.ts'
import { decodeSideNode, encodeSideNode } from './side-node.ts'

const text = readFileSync(new URL('./fixtures/side-node-v1.txt', import.meta.url), 'utf8')

test('reads and writes the version 1 fixture', () => {
  const ids = { clusterId: 'MkU3OEVBNTcwNTJENDM2Qg', topicId: 'n1Ck4tPuQzWmx0bGq7Ue2A' }
  const descriptions = [
    {
      nodeVersion: 8,
      position: { ...orders(0, 9007199254740993n), leaderEpoch: 4, metadata: 'café', ...ids },
    },
    { nodeVersion: 7, position: orders(0, 12n) },
  ]
  expect(decodeSideNode(text)).toEqual(descriptions)
  expect(encodeSideNode(descriptions)).toBe(text)
})

test.each([
  '',
  'null',
  text.slice(0, -1),
  text.replace('"version":1', '"version":2'),
  text.replace('"12"', '12'),
])('anything else is not understood (%#)', (other) => expect(decodeSideNode(other)).toBeNull())
