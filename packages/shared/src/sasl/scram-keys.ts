// The arithmetic of RFC 5802, for both the client and the server.

export type ScramName = 'SCRAM-SHA-256' | 'SCRAM-SHA-512'

/** What a password yields. A server keeps only `storedKey` and `serverKey`. */
export interface ScramKeys {
  clientKey: Buffer
  storedKey: Buffer
  serverKey: Buffer
}

const DIGESTS = {
  'SCRAM-SHA-256': { algorithm: 'sha256', bytes: 32 },
  'SCRAM-SHA-512': { algorithm: 'sha512', bytes: 64 },
}

function crypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto')
}

/** Like Kafka, this takes the password's UTF-8 bytes as they are, without SASLprep. */
export function scramKeys(name: ScramName, password: string, salt: Buffer, iterations: number): ScramKeys {
  const { algorithm, bytes } = DIGESTS[name]
  return scramKeysOf(name, crypto().pbkdf2Sync(password, salt, iterations, bytes, algorithm))
}

/** The keys of a password that is salted already. */
export function scramKeysOf(name: ScramName, salted: Buffer): ScramKeys {
  const clientKey = hmac(name, salted, 'Client Key')
  return { clientKey, storedKey: hash(name, clientKey), serverKey: hmac(name, salted, 'Server Key') }
}

/** `transcript` is the bare first message, the server's answer and the final message up to its proof, joined by commas. */
export function scramClientProof(name: ScramName, keys: ScramKeys, transcript: string): Buffer {
  return xor(keys.clientKey, hmac(name, keys.storedKey, transcript))
}

export function scramProofIsValid(
  name: ScramName,
  storedKey: Buffer,
  transcript: string,
  proof: Buffer,
): boolean {
  if (proof.length !== storedKey.length) return false
  return sameSecret(hash(name, xor(proof, hmac(name, storedKey, transcript))), storedKey)
}

export function scramServerSignature(name: ScramName, serverKey: Buffer, transcript: string): Buffer {
  return hmac(name, serverKey, transcript)
}

/** Splits `a=1,b=2`. Parts of another form, such as those of the `n,,` header, are left out. */
export function scramAttributes(message: string): Map<string, string> {
  const parts = message.split(',').filter((part) => part[1] === '=')
  return new Map(parts.map((part) => [part.slice(0, 1), part.slice(2)]))
}

export function escapeScramName(username: string): string {
  return username.replaceAll('=', '=3D').replaceAll(',', '=2C')
}

export function unescapeScramName(escaped: string): string {
  return escaped.replaceAll('=2C', ',').replaceAll('=3D', '=')
}

/** Compares in constant time. */
export function sameSecret(left: Buffer, right: Buffer): boolean {
  return left.length === right.length && crypto().timingSafeEqual(left, right)
}

function hmac(name: ScramName, key: Buffer, text: string): Buffer {
  return crypto().createHmac(DIGESTS[name].algorithm, key).update(text).digest()
}

function hash(name: ScramName, data: Buffer): Buffer {
  return crypto().createHash(DIGESTS[name].algorithm).update(data).digest()
}

function xor(left: Buffer, right: Buffer): Buffer {
  return Buffer.from(left.map((byte, index) => byte ^ (right[index] as number)))
}
