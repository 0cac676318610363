import {
  type AlterUserScramCredentialsRequest,
  apis,
  KafkaError,
  type ScramName,
  scramKeysOf,
} from '@tidemark/shared'
import { DEFAULT_SCRAM_ITERATIONS, type ScramChange, type ScramStore } from '../../access/scram-store.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { outcomeOf, repeated } from '../outcome.ts'

/** Their numbers start at 1. */
const MECHANISMS: readonly ScramName[] = ['SCRAM-SHA-256', 'SCRAM-SHA-512']
const MAX_ITERATIONS = 16_384

type Alteration = AlterUserScramCredentialsRequest['deletions' | 'upsertions'][number]

export function scramHandlers(scram: ScramStore): Handler[] {
  function changeOf(alteration: Alteration): ScramChange {
    const { name: user } = alteration
    const mechanism = MECHANISMS[alteration.mechanism - 1]
    if (user === '') throw new KafkaError('UNACCEPTABLE_CREDENTIAL', 'The user name is empty')
    if (mechanism === undefined)
      throw new KafkaError('UNSUPPORTED_SASL_MECHANISM', 'The SCRAM mechanism is unknown')
    if (!('salt' in alteration)) {
      if (scram.iterationsOf(user, mechanism) === null) throw notFound()
      return { user, mechanism, credential: null }
    }
    const { salt, saltedPassword, iterations } = alteration
    if (iterations < DEFAULT_SCRAM_ITERATIONS || iterations > MAX_ITERATIONS) {
      throw new KafkaError(
        'UNACCEPTABLE_CREDENTIAL',
        `The iterations must be from ${DEFAULT_SCRAM_ITERATIONS} to ${MAX_ITERATIONS}`,
      )
    }
    const { storedKey, serverKey } = scramKeysOf(mechanism, saltedPassword)
    // A copy, so that the frame with the salted password is not kept.
    return { user, mechanism, credential: { salt: Buffer.from(salt), iterations, storedKey, serverKey } }
  }

  const describe = defineHandler({
    api: apis.DescribeUserScramCredentials,
    versions: [0, 0],
    handle({ users }) {
      const names = users?.length ? users.map(({ name }) => name) : scram.users()
      const twice = repeated(names)
      return {
        results: [...new Set(names)].map((user) => ({
          user,
          ...outcomeOf(() => {
            if (twice.has(user)) throw namedTwice()
            const credentialInfos = MECHANISMS.flatMap((mechanism, index) => {
              const iterations = scram.iterationsOf(user, mechanism)
              return iterations === null ? [] : [{ mechanism: index + 1, iterations }]
            })
            if (credentialInfos.length === 0) throw notFound()
            return { credentialInfos }
          }),
        })),
      }
    },
    errorResponse: ({ users }, errorCode) => ({ errorCode, results: users?.map(() => ({ errorCode })) }),
  })

  const alter = defineHandler({
    api: apis.AlterUserScramCredentials,
    versions: [0, 0],
    handle(request) {
      const twice = repeated([...request.deletions, ...request.upsertions].map(({ name }) => name))
      return {
        results: firstOfEachUser(request).map((alteration) => ({
          user: alteration.name,
          ...outcomeOf(() => {
            const change = changeOf(alteration)
            if (twice.has(change.user)) throw namedTwice()
            scram.apply(change)
            return {}
          }),
        })),
      }
    },
    errorResponse: (request, errorCode) => ({
      results: firstOfEachUser(request).map(({ name }) => ({ user: name, errorCode })),
    }),
  })

  return [describe, alter]
}

function firstOfEachUser({ deletions, upsertions }: AlterUserScramCredentialsRequest): Alteration[] {
  const first = new Map<string, Alteration>()
  for (const alteration of [...deletions, ...upsertions])
    if (!first.has(alteration.name)) first.set(alteration.name, alteration)
  return [...first.values()]
}

function notFound(): KafkaError {
  return new KafkaError('RESOURCE_NOT_FOUND', 'The user has no such credential')
}

function namedTwice(): KafkaError {
  return new KafkaError('DUPLICATE_RESOURCE', 'The request names the user more than once')
}
