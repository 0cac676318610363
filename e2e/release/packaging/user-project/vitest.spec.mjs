import * as client from 'tidemark/client'
import * as mock from 'tidemark/mock-broker'
import { test } from 'tidemark/mock-broker/vitest'
import { expect } from 'vitest'
import roundTrip from './round-trip.cjs'

test('round trip', { timeout: 60_000 }, async ({ cluster }) => {
  expect(cluster.brokers).toHaveLength(1)
  expect(await roundTrip(client, mock)).toBe('none,gzip,snappy,lz4,zstd')
})
