import { type SaslMechanism, saslFailure } from './mechanism.ts'
import {
  escapeScramName,
  type ScramKeys,
  type ScramName,
  sameSecret,
  scramAttributes,
  scramClientProof,
  scramKeys,
  scramServerSignature,
} from './scram-keys.ts'

/** Fewer rounds would make the proof cheap to crack. */
const MIN_ITERATIONS = 4096
/** Eight times what Kafka allows. More would let a peer stall the event loop. */
const MAX_ITERATIONS = 131_072

/** RFC 5802 and RFC 7677, without channel binding. */
export function scramMechanism(name: ScramName, username: string, password: string): SaslMechanism {
  let derived: { from: string; keys: ScramKeys } | undefined

  function keysFor(salt: string, iterations: number): ScramKeys {
    const from = `${salt},${iterations}`
    if (derived?.from !== from)
      derived = { from, keys: scramKeys(name, password, Buffer.from(salt, 'base64'), iterations) }
    return derived.keys
  }

  return {
    mechanism: name,
    async authenticate(session): Promise<void> {
      const ourNonce = session.runtime.random.bytes(24).toString('base64url')
      const first = `n=${escapeScramName(username)},r=${ourNonce}`
      const challenge = (await session.exchange(`n,,${first}`)).toString()
      const { r: nonce, s: salt, i: rounds } = Object.fromEntries(scramAttributes(challenge))
      if (!nonce?.startsWith(ourNonce) || salt === undefined)
        throw saslFailure("the broker's challenge does not answer this client's message")
      const iterations = Number(rounds)
      if (!Number.isInteger(iterations) || iterations < MIN_ITERATIONS || iterations > MAX_ITERATIONS) {
        throw saslFailure(
          `the broker asks for ${iterations} iterations, outside ${MIN_ITERATIONS} to ${MAX_ITERATIONS}`,
        )
      }
      const keys = keysFor(salt, iterations)
      const final = `c=biws,r=${nonce}`
      const transcript = `${first},${challenge},${final}`
      const proof = scramClientProof(name, keys, transcript).toString('base64')
      const verdict = scramAttributes((await session.exchange(`${final},p=${proof}`)).toString())
      const signature = Buffer.from(verdict.get('v') ?? '', 'base64')
      if (!sameSecret(signature, scramServerSignature(name, keys.serverKey, transcript)))
        throw saslFailure(verdict.get('e') ?? 'the broker could not prove that it knows the password')
    },
  }
}
