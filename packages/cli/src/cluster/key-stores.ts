// Certificates and keys in the forms that Node can read: PEM, and PKCS12 with a private key.
// Each reader takes a path, or PEM text in its place.
import { X509Certificate } from 'node:crypto'
import { decodeLoosely, readSecretFile } from '../files/text.ts'
import { UsageError } from '../terminal/exit-status.ts'

const JKS_MAGIC = 'feedfeed'
const DER_SEQUENCE = 0x30

interface Material {
  /** Safe to show: the path of a file that exists, or words for text that was given. */
  name: string
  bytes: Buffer
  pem: string | null
}

export function isPem(text: string): boolean {
  return /-----(BEGIN|END)/.test(text)
}

/** Puts back the line breaks that PEM loses in a properties file, or that a variable holds as `\n`. */
function pemBlocks(text: string): string {
  const unescaped = text.replace(/(\\+r)?\\+n/g, '\n')
  const blocks = [...unescaped.matchAll(/(-----BEGIN [A-Z\d ]+-----)(.*?)(-----END [A-Z\d ]+-----)/gs)]
  if (blocks.length === 0)
    throw new UsageError('expected the whole of the PEM text, from its BEGIN line to its END line')
  return blocks
    .map(([whole, begin, body = '', end]) =>
      body.includes('Proc-Type:')
        ? `${whole}\n`
        : `${begin}\n${body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n')}${end}\n`,
    )
    .join('')
}

async function materialOf(given: string): Promise<Material> {
  if (isPem(given)) return { name: 'the text', bytes: Buffer.from(given), pem: pemBlocks(given) }
  const bytes = await readSecretFile(given)
  const text = decodeLoosely(bytes)
  return { name: given, bytes, pem: isPem(text) ? pemBlocks(text) : null }
}

export async function readPem(given: string): Promise<string> {
  const { name, pem } = await materialOf(given)
  if (pem === null) throw new UsageError(`${name} is not a PEM file`)
  return pem
}

/** PEM certificates, or a single one in DER. */
export async function readCertificates(given: string): Promise<string> {
  const { name, bytes, pem } = await materialOf(given)
  try {
    const first = new X509Certificate(pem ?? bytes)
    return pem ?? first.toString()
  } catch {
    const advice = `. For a JKS or PKCS12 trust store, make one with: keytool -list -rfc -keystore ${name} > ca.pem`
    throw new UsageError(`${name} holds no PEM certificate${pem === null ? advice : ''}`)
  }
}

export async function readKeyStore(given: string): Promise<{ pfx?: Buffer; cert?: string; key?: string }> {
  const { name, bytes, pem } = await materialOf(given)
  if (pem !== null) return { cert: pem, key: pem }
  if (bytes[0] === DER_SEQUENCE) return { pfx: bytes }
  if (bytes.toString('hex', 0, 4) !== JKS_MAGIC) throw new UsageError(`${name} is neither PEM nor PKCS12`)
  throw new UsageError(
    `${name} is a JKS store. Convert it with: keytool -importkeystore -srckeystore ${name} -destkeystore client.p12 -deststoretype PKCS12`,
  )
}
