import { apis, decodeRequest } from '@tidemark/shared'
import type { Instance } from './service.ts'

const TYPES = ['gap', 'accept', 'release', 'reject', 'renew'] as const

/** Notes what a process says about share records and how many it asks for, from the bytes that it writes. */
export function tapShareRequests({ world, process }: Instance): void {
  const { history } = world
  process.onRequest = (frame): void => {
    const key = frame.readInt16BE(0)
    if (key !== apis.ShareFetch.key && key !== apis.ShareAcknowledge.key) return
    const request =
      key === apis.ShareFetch.key
        ? decodeRequest(apis.ShareFetch, frame)
        : decodeRequest(apis.ShareAcknowledge, frame)
    const said = { process: process.name, at: history.now() }
    if ('maxRecords' in request) history.demands.push({ ...said, maxRecords: request.maxRecords })
    for (const { topicId, partitions } of request.topics)
      for (const { partitionIndex: partition, acknowledgementBatches } of partitions)
        for (const { firstOffset, lastOffset, acknowledgeTypes } of acknowledgementBatches)
          for (let offset = firstOffset; offset <= lastOffset; offset++) {
            const code = acknowledgeTypes[Number(offset - firstOffset)] ?? acknowledgeTypes[0]
            const type = TYPES[code as number] as (typeof TYPES)[number]
            history.count(`share ${type}`)
            history.acknowledgements.push({ ...said, topicId, partition, offset, type })
          }
  }
}
