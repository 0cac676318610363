import { apis, decodeResponse, errorName, Reader } from '@tidemark/shared'
import { stabilize } from '../../probe/classic-member.ts'
import { SOFTWARE } from '../../probe/target.ts'
import { inBackground } from '../../probe/timeline.ts'
import { describeTopic } from '../../probe/topics.ts'
import { equal, has, present } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'

const CORRELATION_ID = 0x0a0b0c0d

/** A request written byte by byte. `rest` is what follows the client id, header tags included. */
function rawRequest(
  apiKey: number,
  version: number,
  rest: number[],
  clientId: string | null = 'raw',
): Buffer {
  const head = Buffer.alloc(10)
  head.writeInt16BE(apiKey, 0)
  head.writeInt16BE(version, 2)
  head.writeInt32BE(CORRELATION_ID, 4)
  head.writeInt16BE(clientId?.length ?? -1, 8)
  return Buffer.concat([head, Buffer.from(clientId ?? ''), Buffer.from(rest)])
}

/** No header tags, the software name `a` and version `1`, and no body tags. */
const API_VERSIONS_V3 = [0, 2, 0x61, 2, 0x31, 0]
/** No header tags, no topics, three flags off, and no body tags. */
const METADATA_V9 = [0, 1, 0, 0, 0, 0]

export const framingCases: BrokerCase[] = [
  {
    id: 'WIRE-01',
    title: 'The ApiVersions response header has no tags',
    rule: 'The header of an ApiVersions response is the correlation id alone, even in flexible versions. Every other flexible response has a tag section there.',
    needs: { apis: { ApiVersions: 3, Metadata: 9 } },
    async run(t) {
      const connection = await t.probe.connect()
      const versions = new Reader(
        present('an answer to ApiVersions', await connection.sendBytes(rawRequest(18, 3, API_VERSIONS_V3))),
      )
      const fields = [versions.int32(), versions.int16(), versions.unsignedVarint() - 1]
      equal('the correlation id, error code and API count', fields, [
        CORRELATION_ID,
        0,
        t.probe.target.versions.size,
      ])
      const metadata = new Reader(
        present('an answer to Metadata', await connection.sendBytes(rawRequest(3, 9, METADATA_V9))),
      )
      const [correlationId, tags, , brokers] = [
        metadata.int32(),
        metadata.unsignedVarint(),
        metadata.int32(),
        metadata.unsignedVarint() - 1,
      ]
      equal(
        'the correlation id, tag count and broker count',
        [correlationId, tags, brokers],
        [CORRELATION_ID, 0, t.probe.nodeIds.length],
      )
    },
  },
  {
    id: 'WIRE-02',
    title: 'ApiVersions answers what it cannot parse',
    rule: 'A version that is too new gets a v0 body with UNSUPPORTED_VERSION and the range of ApiVersions itself, and the connection stays open. A malformed software name or version gets INVALID_REQUEST.',
    needs: { apis: { ApiVersions: 3 } },
    async run(t) {
      const connection = await t.probe.connect()
      const reply = decodeResponse(
        apis.ApiVersions,
        0,
        present('an answer to v999', await connection.sendBytes(rawRequest(18, 999, API_VERSIONS_V3))),
      )
      equal<unknown>(
        'the answer to v999',
        [errorName(reply.errorCode), reply.apiKeys],
        ['UNSUPPORTED_VERSION', [t.probe.target.versions.get(18)]],
      )
      has('the next request on that connection', await connection.send(apis.ApiVersions, 3, SOFTWARE), {
        errorCode: 0,
      })
      for (const flaw of [
        { clientSoftwareName: '@scope/name' },
        { clientSoftwareName: 'a_b' },
        { clientSoftwareVersion: '' },
      ]) {
        const { errorCode } = await (await t.probe.connect()).send(apis.ApiVersions, 3, {
          ...SOFTWARE,
          ...flaw,
        })
        equal(JSON.stringify(flaw), errorName(errorCode), 'INVALID_REQUEST')
      }
    },
  },
  {
    id: 'WIRE-03',
    title: 'Any other bad request closes the connection',
    rule: 'An unknown API key, an unsupported version or a body that cannot be parsed gets no reply: the broker hangs up.',
    // A fragile broker crashes here, which would otherwise fail every case that was running.
    alone: 'last',
    async run(t) {
      const requests = {
        'an unknown API key': rawRequest(9999, 0, []),
        'Metadata v999': rawRequest(3, 999, METADATA_V9),
        'a body that is cut short': rawRequest(3, 1, [0, 0]),
      }
      for (const [what, request] of Object.entries(requests))
        equal(`the answer to ${what}`, await (await t.probe.connect()).sendBytes(request), null)
    },
  },
  {
    id: 'WIRE-04',
    title: 'The client id is never a compact string',
    rule: 'In a flexible request header, the client id still has an int16 length, which may be -1 for null.',
    needs: { apis: { Metadata: 9 } },
    async run(t) {
      const connection = await t.probe.connect()
      for (const clientId of ['c'.repeat(300), null]) {
        const frame = present(
          'an answer',
          await connection.sendBytes(rawRequest(3, 9, METADATA_V9, clientId)),
        )
        equal(
          'the number of brokers in it',
          decodeResponse(apis.Metadata, 9, frame).brokers.length,
          t.probe.nodeIds.length,
        )
      }
    },
  },
  {
    id: 'WIRE-05',
    title: 'The advertised versions let librdkafka compress',
    rule: 'librdkafka compresses only if Produce is advertised from v0. For LZ4 it also needs FindCoordinator v0, and for zstd it needs Produce v7 and Fetch v10. Kafka 4 advertises Produce v0 for that reason, yet hangs up on v0 to v2.',
    async run(t) {
      const advertises = (key: number, version: number): boolean => {
        const range = t.probe.target.versions.get(key)
        return range !== undefined && range.minVersion <= version && version <= range.maxVersion
      }
      const wanted = [
        [apis.Produce, 0],
        [apis.Produce, 7],
        [apis.Fetch, 10],
        [apis.FindCoordinator, 0],
      ] as const
      for (const [{ name, key }, version] of wanted)
        equal(`whether ${name} v${version} is advertised`, advertises(key, version), true)
      // Kafka 4 dropped the old message formats from Fetch and Produce together.
      if (advertises(apis.Fetch.key, 0)) return
      const noTopics = [0, 1, 0, 0, 0, 100, 0, 0, 0, 0]
      equal(
        'the answer to Produce v2',
        await (await t.probe.connect()).sendBytes(rawRequest(0, 2, noTopics)),
        null,
      )
    },
  },
  {
    id: 'WIRE-06',
    title: 'acks=0 gets no reply',
    rule: 'A Produce with acks=0 is stored without a reply; if it fails, the broker hangs up. Any acks but -1, 0 and 1 gets INVALID_REQUIRED_ACKS.',
    async run(t) {
      const [log, missing] = [await t.topic(), t.missingTopic()]
      const [connection, version] = [await t.probe.connect(log.leader), t.probe.version('Produce')]
      connection.post(apis.Produce, version, log.produceRequest(log.batch(['a']), { acks: 0 }))
      // A reply to the Produce would be taken for this one's, and fail on its correlation id.
      await connection.send(apis.ApiVersions, 0, {})
      await t.time.eventually('the end of the log', () => log.end(), 1)
      has('acks=2', await log.produce(['b'], { acks: 2 }), { error: 'INVALID_REQUIRED_ACKS' })
      connection.post(apis.Produce, version, missing.produceRequest(log.batch(['c']), { acks: 0 }))
      equal('the next answer after a failure', await connection.sendBytes(rawRequest(18, 0, [])), null)
    },
  },
  {
    id: 'WIRE-07',
    title: 'A held request blocks its connection',
    rule: 'A broker serves one request of a connection at a time. Everything behind a waiting fetch waits with it, and the replies come in order.',
    async run(t) {
      const log = await t.topic()
      const connection = await t.probe.connect(log.leader)
      const fetching = inBackground(
        connection.send(apis.Fetch, t.probe.version('Fetch'), log.fetchRequest(0, { maxWaitMs: 30_000 })),
      )
      const behind = inBackground(connection.send(apis.ApiVersions, 0, {}))
      await t.time.isHeld('a fetch with nothing to read', fetching)
      await t.time.isHeld('a request behind that fetch', behind)
      await log.append(['wake'])
      has("the fetch's partition", (await fetching).responses[0]?.partitions[0], { errorCode: 0 })
      has('the request behind it', await behind, { errorCode: 0 })
    },
  },
  {
    id: 'WIRE-17',
    title: 'Only Metadata creates a topic on demand',
    rule: 'Produce and Fetch never create a topic. Metadata does if asked to, and that first reply still says UNKNOWN_TOPIC_OR_PARTITION.',
    needs: { apis: { Metadata: 4 }, settings: { 'auto.create.topics.enable': 'true' } },
    async run(t) {
      const [missing, unknown] = [t.missingTopic(), 'UNKNOWN_TOPIC_OR_PARTITION' as const]
      const lookUp = async (create: boolean): Promise<string> =>
        errorName((await describeTopic(t.probe, missing.topic, { create })).errorCode)
      has('Produce', await missing.produce(['a']), { error: unknown })
      has('Fetch', await missing.fetch(0), { error: unknown })
      equal('Metadata without creation', await lookUp(false), unknown)
      // Once a later topic is known everywhere, one that those requests had created would be too.
      await t.topic()
      equal('the Metadata that asks for creation', await lookUp(true), unknown)
      await t.time.eventually('a later Metadata', () => lookUp(false), 'NONE')
    },
  },
  {
    id: 'WIRE-18',
    title: 'The coordinator reads classic subscriptions',
    rule: 'The coordinator takes the topics from the start of a subscription of any version, and ignores the rest. If it cannot parse one, every topic counts as subscribed.',
    needs: { apis: { OffsetDelete: true } },
    async run(t) {
      const [read, unread, future, garbled] = [
        await t.topic(),
        await t.topic(),
        await t.group(),
        await t.group(),
      ]
      const noUserData = [0xff, 0xff, 0xff, 0xff]
      const metadata = Buffer.from([
        0,
        99,
        0,
        0,
        0,
        1,
        0,
        read.topic.length,
        ...Buffer.from(read.topic),
        ...noUserData,
        1,
        2,
        3,
      ])
      const subscribed = 'GROUP_SUBSCRIBED_TO_TOPIC'
      await stabilize(future, { metadata })
      has('OffsetDelete under a subscription of v99', await future.deleteOffsets([read, unread]), {
        partitions: [subscribed, 'NONE'],
      })
      await stabilize(garbled, { metadata: Buffer.from([0, 0, 0x7f]) })
      has('OffsetDelete under a garbled subscription', await garbled.deleteOffsets([read, unread]), {
        partitions: [subscribed, subscribed],
      })
    },
  },
]
