import { setMaxListeners } from 'node:events'
import { checkOptions, invalidOption, systemRuntime } from '@tidemark/shared'
import type { Deserializer, Serde } from '../serde.ts'
import { anyFormat } from './any-format.ts'
import { RegistryApi } from './api.ts'
import { avroFormat } from './avro/format.ts'
import type { Format } from './format.ts'
import { RegistryHttp } from './http.ts'
import { jsonSchemaFormat } from './json-schema/format.ts'
import {
  type AvroSerdeOptions,
  type JsonSchemaSerdeOptions,
  type ProtobufSerdeOptions,
  type RegistrySerdeOptions,
  registryOptions,
  type SchemaRegistryOptions,
  serdeOptions,
} from './options.ts'
import { protobufFormat } from './protobuf/format.ts'
import { READ_RETRY_TIMEOUT_MS, registrySerde } from './registry-serde.ts'
import { checkSendable } from './sendable.ts'

/** Makes serdes in Confluent's wire format. `T` is taken on trust; the registered schema is what is enforced. */
export interface SchemaRegistry extends AsyncDisposable {
  /** Needs the package `avsc`. */
  avro<T = unknown>(options?: AvroSerdeOptions): Serde<T>
  /** Needs the package `protobufjs`. */
  protobuf<T = unknown>(options?: ProtobufSerdeOptions): Serde<T>
  /** Needs the package `ajv`. */
  jsonSchema<T = unknown>(options?: JsonSchemaSerdeOptions): Serde<T>
  /** Reads each record in whichever of the three formats its schema has. It needs a format's package only once it meets that format. */
  anyFormat(): Deserializer<unknown>
  /** Closes the connections. Idle ones do not keep a process alive. */
  close(): Promise<void>
}

/** A client of Confluent's Schema Registry, or of another with its API. It connects on first use. */
export function schemaRegistry(options: SchemaRegistryOptions): SchemaRegistry {
  checkOptions('schemaRegistry', registryOptions, options)
  checkSendable(options)
  const closing = new AbortController()
  setMaxListeners(0, closing.signal)
  const timing = { runtime: systemRuntime, closing: closing.signal }
  const http = new RegistryHttp(options, timing)
  const api = new RegistryApi(http, timing)
  const { cacheSize = 1000, retryTimeoutMs = 60_000 } = options
  function close(): Promise<void> {
    closing.abort()
    return http.disconnect()
  }
  function serde<T>(
    name: keyof typeof serdeOptions,
    given: RegistrySerdeOptions,
    format: () => Format,
  ): Serde<T> {
    checkOptions(name, serdeOptions[name], given)
    if (given.schema === undefined && (given.references || given.autoRegister)) {
      throw invalidOption(
        name,
        `option "${given.references ? 'references' : 'autoRegister'}" needs option "schema"`,
      )
    }
    return registrySerde(api, format(), given, { timing, cacheSize, retryTimeoutMs })
  }
  return {
    avro: (given = {}) => serde('avro', given, () => avroFormat(given.typeOptions)),
    protobuf: (given = {}) => serde('protobuf', given, () => protobufFormat(given.messageName)),
    jsonSchema: (given = {}) =>
      serde('jsonSchema', given, () => jsonSchemaFormat(given.validateReads ?? true)),
    anyFormat: () =>
      anyFormat(
        api,
        {
          AVRO: () => serde('avro', {}, () => avroFormat(undefined)),
          PROTOBUF: () => serde('protobuf', {}, () => protobufFormat(undefined)),
          JSON: () => serde('jsonSchema', {}, () => jsonSchemaFormat(false)),
        },
        { timing, cacheSize, retryTimeoutMs: READ_RETRY_TIMEOUT_MS },
      ),
    close,
    [Symbol.asyncDispose]: close,
  }
}
