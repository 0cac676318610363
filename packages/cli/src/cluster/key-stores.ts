// Certificates and keys in the forms that Node can read: PEM, and PKCS12 with a private key.
import { X509Certificate } from 'node:crypto'
import { decodeText, readBytes } from '../files/text.ts'
import { UsageError } from '../terminal/exit-status.ts'

const JKS_MAGIC = 'feedfeed'
const DER_SEQUENCE = 0x30

/** Puts back the line breaks that PEM loses inside a properties file. */
export function pemBlocks(text: string): string {
  const blocks = [...text.matchAll(/(-----BEGIN [A-Z\d ]+-----)(.*?)(-----END [A-Z\d ]+-----)/gs)]
  if (blocks.length === 0) throw new UsageError('expected PEM, from -----BEGIN to -----END')
  return blocks
    .map(([whole, begin, body = '', end]) =>
      body.includes('Proc-Type:')
        ? `${whole}\n`
        : `${begin}\n${body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n')}${end}\n`,
    )
    .join('')
}

export async function readPem(path: string): Promise<string> {
  const pem = await pemOf(path, await readBytes(path))
  if (pem === null) throw new UsageError(`${path} is not a PEM file`)
  return pem
}

/** PEM certificates, or a single one in DER. */
export async function readCertificates(path: string): Promise<string> {
  const bytes = await readBytes(path)
  const pem = await pemOf(path, bytes)
  try {
    const first = new X509Certificate(pem ?? bytes)
    return pem ?? first.toString()
  } catch {
    throw new UsageError(
      `${path} holds no PEM certificate. For a JKS or PKCS12 trust store, make one with: keytool -list -rfc -keystore ${path} > ca.pem`,
    )
  }
}

export async function readKeyStore(path: string): Promise<{ pfx?: Buffer; cert?: string; key?: string }> {
  const bytes = await readBytes(path)
  const pem = await pemOf(path, bytes)
  if (pem !== null) return { cert: pem, key: pem }
  if (bytes[0] === DER_SEQUENCE) return { pfx: bytes }
  if (bytes.toString('hex', 0, 4) !== JKS_MAGIC) throw new UsageError(`${path} is neither PEM nor PKCS12`)
  throw new UsageError(
    `${path} is a JKS store. Convert it with: keytool -importkeystore -srckeystore ${path} -destkeystore client.p12 -deststoretype PKCS12`,
  )
}

async function pemOf(path: string, bytes: Buffer): Promise<string | null> {
  const text = await decodeText(path, [bytes]).catch(() => bytes.toString('latin1'))
  return text.includes('-----BEGIN ') ? pemBlocks(text) : null
}
