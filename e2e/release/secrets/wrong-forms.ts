// A secret, the wrong forms in which people supply one, and the means to find settings that could hold it.
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'

export const SECRET = 'Zq7hunter2Kx'
export const PIN = 918_273_645
/** Any part that is left after a secret was cut, or put in lower case. */
const TRACE = /zq7h|hunter2|er2kx|918273/i

const pem = `-----BEGIN PRIVATE KEY-----\n${SECRET}\n-----END PRIVATE KEY-----`

/** Where a secret, or the path of a file that holds one, is expected. */
export const WRONG_TEXTS: readonly string[] = [
  SECRET,
  `"${SECRET}"`,
  `${SECRET} ${SECRET}\u0001é`,
  `${SECRET}\n${SECRET}=\n`,
  `${SECRET}/${SECRET}+==`,
  SECRET.repeat(400),
  pem,
  pem.slice(0, pem.indexOf('-----END')),
  pem.slice(pem.indexOf(SECRET)),
  `sasl.password=${SECRET}\nssl.ca.location=ca.pem`,
  `{"password":"${SECRET}"}`,
]

/** Where an address is expected. `address` is the `host:port` of a server that the test started. */
export function wrongAddresses(address: string): string[] {
  return [
    `ann:${SECRET}`,
    `ann:${SECRET}@${address}`,
    `http://ann:${SECRET}@${address}`,
    `http://ann:${SECRET},${SECRET}@${address}/path`,
    `http://${address}/?password=${SECRET}`,
    `${address};password=${SECRET}`,
    `Endpoint=sb://${address}/;SharedAccessKey=${SECRET}`,
  ]
}

export function expectNoSecret(output: string, what: string): void {
  expect(output, what).not.toMatch(TRACE)
}

/** The `host:port` of an HTTP server that refuses everyone. */
export async function refusingServer(): Promise<string> {
  const server = createServer((_request, response) => response.writeHead(401).end('{}'))
  server.on('connect', (_request, socket) => socket.end('HTTP/1.1 407 Refused\r\n\r\n'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** The text of each source file below a folder of `packages/`, without its tests. */
export function sourcesOf(folder: string): string[] {
  const root = fileURLToPath(new URL(`../../../packages/${folder}/`, import.meta.url))
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.ts$/.test(path) && !/\.test\.ts$|testing|generated/.test(path))
    .map((path) => readFileSync(root + path, 'utf8'))
}

export function namesIn(sources: readonly string[], pattern: RegExp): string[] {
  return [
    ...new Set(sources.flatMap((text) => [...text.matchAll(pattern)].map(([, name]) => name ?? ''))),
  ].sort()
}
