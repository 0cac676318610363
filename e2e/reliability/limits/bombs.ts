// Small batches that would take gigabytes to read.
import { gzipSync } from 'node:zlib'
import { BATCH_HEADER_BYTES, encodeBatch, sealBatch } from '@tidemark/shared'

/** 900 MiB of zeros in under 1 MB. */
export function expandingBatch(): Buffer {
  const member = gzipSync(Buffer.alloc(10 * 1024 * 1024))
  const header = encodeBatch([{ value: '', timestampMs: 0 }], { compression: 'gzip' })
  const bytes = Buffer.concat([header.bytes.subarray(0, BATCH_HEADER_BYTES), ...Array(90).fill(member)])
  return sealBatch(bytes, header).bytes
}

/** One record with five million empty headers. */
export function batchOfHeaders(): Buffer {
  const headers = Array(5_000_000).fill({ key: '', value: null })
  return encodeBatch([{ value: '', timestampMs: 0, headers }], { compression: 'gzip' }).bytes
}
