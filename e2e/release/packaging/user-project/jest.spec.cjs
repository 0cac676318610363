const { expect, test } = require('@jest/globals')
const roundTrip = require('./round-trip.cjs')

test('round trip', async () => {
  const seen = await roundTrip(require('tidemark/client'), require('tidemark/mock-broker'))
  expect(seen).toBe('none,gzip,snappy,lz4,zstd')
}, 60_000)
