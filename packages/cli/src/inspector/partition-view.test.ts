import { encodeSkipMap } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { partitionView } from './partition-view.ts'

const topicId = 'AAECAwQFBgcICQoLDA0ODw'
const place = { topic: 'orders', partition: 0 }

function viewOf(map, nextOffset = 5n) {
  const metadata = encodeSkipMap({ baseOffset: 5n, topicId, leaderEpoch: 0, ...map })
  const commit = { ...place, nextOffset, metadata }
  return partitionView({ ...place, topicId, log: { start: 0n, end: 9000n }, commit })
}

test('finished work counts only if a consumer would honour the map', () => {
  const finished = [{ start: 6n, end: 16n }]
  expect(viewOf({ finished })).toMatchObject({
    finished: [['6', '16']],
    left: '8985',
    blockedBy: '5',
    metadata: '',
  })
  for (const view of [viewOf({ finished }, 4n), viewOf({ finished, topicId: 'BAECAwQFBgcICQoLDA0ODw' })]) {
    expect(view).toMatchObject({ finished: [], blockedBy: null })
    expect(view.metadata).toMatch(/^~skip1:/)
  }
})

test('thousands of ranges become a hundred of the same total length', () => {
  const finished = Array.from({ length: 4000 }, (_, n) => ({
    start: BigInt(6 + 2 * n),
    end: BigInt(7 + 2 * n),
  }))
  const view = viewOf({ finished })
  expect(view.left).toBe('4995')
  expect(view.finished).toHaveLength(100)
  expect(view.finished.reduce((sum, [start, end]) => sum + Number(end) - Number(start), 0)).toBe(4000)
})

test('a commit past the end has no lag', () => {
  expect(viewOf({ finished: [] }, 9001n)).toMatchObject({ committed: '9001', lag: null })
})
