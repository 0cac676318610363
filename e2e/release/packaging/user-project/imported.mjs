import assert from 'node:assert'
import { createRequire } from 'node:module'
import * as client from 'tidemark/client'
import { runConformance } from 'tidemark/conformance'
import { Kafka } from 'tidemark/kafkajs'
import * as mock from 'tidemark/mock-broker'
import roundTrip from './round-trip.cjs'

const require = createRequire(import.meta.url)
assert.strictEqual(client.KafkaError, require('tidemark/client').KafkaError)
assert.ok(new mock.KafkaError('ABORTED', '') instanceof client.KafkaError)
assert.strictEqual(runConformance, require('tidemark/conformance').runConformance)
assert.strictEqual(Kafka, require('tidemark/kafkajs').Kafka)
console.log(await roundTrip(client, mock))
