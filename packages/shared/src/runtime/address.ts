import { KafkaError } from '../errors/kafka-error.ts'
import type { Address } from './transport.ts'

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`
}

/** The host by which this machine reaches a server that listens on `host`. */
export function reachableHost(host: string): string {
  if (host === '0.0.0.0') return '127.0.0.1'
  return host === '::' ? '::1' : host
}

/** Parses `['a:1', 'b:2']` or `'a:1,b:2'`. A listener prefix such as `PLAINTEXT://` is allowed. */
export function parseBrokers(brokers: string | readonly string[]): Address[] {
  const entries = [brokers]
    .flat()
    // What stands before an @ may be a password, commas and all, so no error may show it.
    .flatMap((entry) => entry.replace(/^.*@/s, '…@').split(','))
    .map((entry) => entry.trim())
    .filter((entry) => entry !== '')
  if (entries.length === 0)
    throw new KafkaError('INVALID_OPTION', 'Option "brokers" needs at least one host:port')
  return entries.map(parseAddress)
}

function parseAddress(text: string): Address {
  const [, bracketed, plain, digits] =
    /^(?:\w+:\/\/)?(?:\[([^\]@]+)\]|([^\s:/@[\]]+)):(\d+)$/.exec(text) ?? []
  const host = bracketed ?? plain
  const port = Number(digits)
  if (host !== undefined && port >= 1 && port <= 65_535) return { host, port }
  // A query, a connection string or `user:password` may follow the part that looks like an address.
  const shown = text.replace(
    /^((?:\w+:\/\/|…@)?(?:\[[\da-f:.]*\]|[\w.-]*)(?::\d{0,5}(?!\w))?)(.*)$/is,
    (_, start, rest) => start + (rest && '…'),
  )
  throw new KafkaError(
    'INVALID_OPTION',
    `Option "brokers": "${shown}" is not host:port with a port from 1 to 65535`,
  )
}
