// Puts messages into request and response frames, and takes them out.
// Encoders return the chunks of a whole frame, size included; decoders take a frame without its size.
import type { Api, Codec, Draft } from './codec.ts'
import { Reader } from './reader.ts'
import { byteLengthOf, Writer } from './writer.ts'

const API_VERSIONS_KEY = 18

export interface RequestHeader {
  apiKey: number
  version: number
  correlationId: number
  clientId: string | null
}

export function encodeRequest<Request>(
  api: Api<Request, unknown>,
  header: Omit<RequestHeader, 'apiKey'>,
  request: Draft<Request>,
): Buffer[] {
  const writer = startFrame()
  writer.int16(api.key)
  writer.int16(header.version)
  writer.int32(header.correlationId)
  // The client id keeps its int16 length in flexible headers too.
  writer.string(header.clientId, true)
  writer.flexible = header.version >= api.request.flexibleFrom
  writer.tags()
  api.request.write(writer, request, header.version)
  return endFrame(writer)
}

/** Reads the part of the header that every version shares, so that it works for unknown APIs too. */
export function decodeRequestHeader(frame: Buffer): RequestHeader {
  return readRequestHeader(new Reader(frame))
}

export function decodeRequest<Request>(api: Api<Request, unknown>, frame: Buffer): Request {
  const reader = new Reader(frame)
  const { version } = readRequestHeader(reader)
  reader.flexible = version >= api.request.flexibleFrom
  reader.tags()
  return api.request.read(reader, version)
}

export function encodeResponse<Response>(
  api: Api<unknown, Response>,
  header: Pick<RequestHeader, 'version' | 'correlationId'>,
  response: Draft<Response>,
): Buffer[] {
  const writer = startFrame()
  writer.int32(header.correlationId)
  writer.flexible = header.version >= api.response.flexibleFrom
  // A client reads the ApiVersions header before it knows any version, so that header has no tags.
  if (api.key !== API_VERSIONS_KEY) writer.tags()
  api.response.write(writer, response, header.version)
  return endFrame(writer)
}

export function decodeCorrelationId(responseFrame: Buffer): number {
  return new Reader(responseFrame).int32()
}

export function decodeResponse<Response>(
  api: Api<unknown, Response>,
  version: number,
  frame: Buffer,
): Response {
  const reader = new Reader(frame)
  reader.int32()
  reader.flexible = version >= api.response.flexibleFrom
  if (api.key !== API_VERSIONS_KEY) reader.tags()
  return api.response.read(reader, version)
}

/** Writes an int16 `prefix` and then the message: the layout of group protocol data and coordinator records. */
export function encodePrefixed<T>(
  codec: Codec<T>,
  message: Draft<T>,
  version: number,
  prefix = version,
): Buffer {
  const writer = new Writer()
  writer.int16(prefix)
  writer.flexible = version >= codec.flexibleFrom
  codec.write(writer, message, version)
  return writer.toBuffer()
}

/** Reads what `encodePrefixed` wrote. Newer versions only add fields, so they read as the newest known. */
export function decodePrefixed<T>(codec: Codec<T>, bytes: Buffer): { prefix: number; message: T } {
  const reader = new Reader(bytes)
  const prefix = reader.int16()
  const version = Math.max(codec.minVersion, Math.min(prefix, codec.maxVersion))
  reader.flexible = version >= codec.flexibleFrom
  return { prefix, message: codec.read(reader, version) }
}

function readRequestHeader(reader: Reader): RequestHeader {
  return {
    apiKey: reader.int16(),
    version: reader.int16(),
    correlationId: reader.int32(),
    clientId: reader.nullableString(),
  }
}

function startFrame(): Writer {
  const writer = new Writer()
  writer.int32(0)
  return writer
}

function endFrame(writer: Writer): Buffer[] {
  const chunks = writer.toChunks()
  chunks[0]?.writeInt32BE(byteLengthOf(chunks) - 4)
  return chunks
}
