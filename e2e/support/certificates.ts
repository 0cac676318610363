import { execFile, spawnSync } from 'node:child_process'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describeUnless } from './describe-unless.ts'

export interface KeyPair {
  cert: string
  key: string
}

/** A self-signed certificate for `subjectAltName`, made by the `openssl` command. It is its own authority. */
export async function selfSigned(name: string, subjectAltName = 'IP:127.0.0.1'): Promise<KeyPair> {
  const directory = await mkdtemp(join(tmpdir(), 'tidemark-certificate-'))
  try {
    const [cert, key] = [join(directory, 'cert.pem'), join(directory, 'key.pem')]
    await promisify(execFile)('openssl', [
      ...['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-subj', `/CN=${name}`],
      ...['-addext', `subjectAltName=${subjectAltName}`, '-keyout', key, '-out', cert],
    ])
    return { cert: await readFile(cert, 'utf8'), key: await readFile(key, 'utf8') }
  } finally {
    await rm(directory, { recursive: true })
  }
}

/** A suite that calls `selfSigned`. */
export function describeWithOpenssl(name: string, body: () => void): void {
  describeUnless(spawnSync('openssl', ['version']).status === 0 ? null : 'no openssl command', name, body)
}
