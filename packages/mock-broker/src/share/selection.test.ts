import { expect, test } from 'vitest'
import { InFlight } from './in-flight.ts'
import { selectRecords } from './selection.ts'

test('finished records do not come again when compaction takes the one that held the start offset', () => {
  const inFlight = new InFlight(0n, [
    { firstOffset: 0n, lastOffset: 0n, deliveryState: 0, deliveryCount: 1 },
    { firstOffset: 1n, lastOffset: 2n, deliveryState: 2, deliveryCount: 1 },
  ])
  const batches = [1n, 2n, 3n].map((baseOffset) => ({ baseOffset, lastOffsetDelta: 0 }))
  const appetite = { maxRecords: 10, exact: true, batchSize: 10 }
  const selected = selectRecords(inFlight, 0n, batches, appetite, { deliveries: 5, inFlight: 100 })
  expect(selected.flat().map(({ offset }) => offset)).toEqual([3n])
})
