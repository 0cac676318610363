import { isDeepStrictEqual } from 'node:util'
import { describe, expect, it } from 'vitest'
import { KafkaError } from '../errors/kafka-error.ts'
import { apis, coordinatorRecordTypes } from '../generated/index.ts'
import { seededRandom } from '../runtime/random.ts'
import { FUZZ_FACTOR, mutate } from '../testing/fuzzing.ts'
import { randomMessage, versionsOf } from '../testing/random-message.ts'
import {
  decodePrefixed,
  decodeRequest,
  decodeRequestHeader,
  decodeResponse,
  encodePrefixed,
  encodeRequest,
  encodeResponse,
} from './framing.ts'
import { MAX_ITEMS_PER_MESSAGE } from './reader.ts'

function body(chunks) {
  const frame = Buffer.concat(chunks)
  expect(frame.readInt32BE()).toBe(frame.length - 4)
  return frame.subarray(4)
}

// Much faster than toEqual on buffers, and still prints a difference when there is one.
function expectSame(actual, expected) {
  if (!isDeepStrictEqual(actual, expected)) expect(actual).toStrictEqual(expected)
}

function failureOf(read) {
  try {
    read()
    return null
  } catch (error) {
    return error instanceof KafkaError ? error.code : error
  }
}

describe.each(Object.values(apis))('$name', (api) => {
  function* samples(count) {
    const random = seededRandom(api.key)
    for (const version of versionsOf(api)) {
      for (let run = 0; run < count * FUZZ_FACTOR; run++) {
        const header = { version, correlationId: run, clientId: run % 2 ? 'é' : null }
        const request = randomMessage(api.request, version, random)
        const response = randomMessage(api.response, version, random)
        const requestFrame = body(encodeRequest(api, header, request))
        const responseFrame = body(encodeResponse(api, header, response))
        yield { random, version, header, request, response, requestFrame, responseFrame }
      }
    }
  }

  it('reads back what it wrote, in every version', () => {
    for (const { version, header, request, response, requestFrame, responseFrame } of samples(10)) {
      expect(decodeRequestHeader(requestFrame)).toEqual({ ...header, apiKey: api.key })
      expectSame(decodeRequest(api, requestFrame), request)
      expectSame(decodeResponse(api, version, responseFrame), response)
    }
  })

  it('reads a damaged message or refuses it as malformed', () => {
    const outcomes = new Set()
    for (const { random, version, requestFrame, responseFrame } of samples(5)) {
      for (let run = 0; run < 8; run++) {
        outcomes.add(failureOf(() => decodeRequest(api, mutate(requestFrame, random))))
        outcomes.add(failureOf(() => decodeResponse(api, version, mutate(responseFrame, random))))
      }
    }
    expect(outcomes).toEqual(new Set([null, 'MALFORMED_MESSAGE']))
  })
})

it.each(Object.entries(coordinatorRecordTypes))(
  'reads back every version of a %s value',
  (_, { id, value }) => {
    const random = seededRandom(id)
    for (const version of versionsOf(value)) {
      for (let run = 0; run < 20 * FUZZ_FACTOR; run++) {
        const message = randomMessage(value, version, random)
        expectSame(decodePrefixed(value, encodePrefixed(value, message, version)), {
          prefix: version,
          message,
        })
      }
    }
  },
)

it('gives the ApiVersions response header no tagged fields', () => {
  const frame = body(encodeResponse(apis.ApiVersions, { version: 3, correlationId: 7 }, { errorCode: 35 }))
  expect(frame.subarray(0, 6).toString('hex')).toBe('000000070023')
})

it('skips tagged fields that it does not know', () => {
  const frame = Buffer.from('00000001' + '00' + '00000000' + '001b' + '01' + '09' + '02' + 'abcd', 'hex')
  expect(decodeResponse(apis.Heartbeat, 4, frame)).toEqual({ throttleTimeMs: 0, errorCode: 27 })
})

it('refuses a message with more array items than the limit', () => {
  const header = { version: 2, correlationId: 1, clientId: null }
  const frame = body(
    encodeRequest(apis.DeleteGroups, header, { groupsNames: Array(MAX_ITEMS_PER_MESSAGE + 1).fill('') }),
  )
  expect(() => decodeRequest(apis.DeleteGroups, frame)).toThrow('more than the limit of 1000000 array items')
})

it.each([
  [apis.InitProducerId, 2, { producerId: 7n }, 'producerId'],
  [apis.TxnOffsetCommit, 2, { memberId: 'm' }, 'memberId'],
  [apis.Metadata, 3, { allowAutoTopicCreation: false }, 'allowAutoTopicCreation'],
  [apis.OffsetFetch, 8, { topics: null }, 'topics'],
  [apis.Fetch, 11, { topics: [{ partitions: [{ lastFetchedEpoch: 1 }] }] }, 'lastFetchedEpoch'],
  [apis.Fetch, 14, { replicaState: { replicaId: 1 } }, 'replicaState'],
])('refuses to drop a field on which a request depends (%#)', (api, version, request, field) => {
  const write = () => encodeRequest(api, { version, correlationId: 1, clientId: null }, request)
  expect(failureOf(write)).toBe('UNSUPPORTED_VERSION')
  expect(write).toThrow(`version ${version} of ${api.name}Request has no "${field}"`)
})

it('leaves out a field that is ignorable or holds its default', () => {
  const write = (request) =>
    body(encodeRequest(apis.JoinGroup, { version: 4, correlationId: 1, clientId: null }, request))
  expect(write({ reason: 'a new topic', groupInstanceId: null })).toEqual(write({}))
})

it('refuses to write a string that Kafka cannot read', () => {
  const header = { version: 4, correlationId: 1, clientId: null }
  expect(() => encodeRequest(apis.Heartbeat, header, { groupId: 'é'.repeat(20_000) })).toThrow('40000 bytes')
})
