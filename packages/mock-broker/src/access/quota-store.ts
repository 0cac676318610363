import { isIP } from 'node:net'
import { KafkaError, MAX_INT32 } from '@tidemark/shared'

export const ENTITY_TYPES = ['user', 'client-id', 'ip'] as const

/** Whom a quota is for. A type that is left out plays no part, and null stands for its default. */
export type QuotaEntity = { [Type in (typeof ENTITY_TYPES)[number]]?: string | null }

export interface Quota {
  readonly entity: QuotaEntity
  readonly values: ReadonlyMap<string, number>
}

/** The quotas of clients, and the largest value of those that take only whole numbers. */
const CLIENT_KEYS = new Map([
  ['producer_byte_rate', 2 ** 63],
  ['consumer_byte_rate', 2 ** 63],
  ['request_percentage', null],
  ['controller_mutation_rate', null],
])
const IP_KEYS = new Map([['connection_creation_rate', MAX_INT32]])

export class QuotaStore {
  readonly #quotas = new Map<string, Quota>()

  get isEmpty(): boolean {
    return this.#quotas.size === 0
  }

  all(): Quota[] {
    return [...this.#quotas.values()]
  }

  /** Sets all of these values or none. Null removes one. */
  alter(entity: QuotaEntity, changes: ReadonlyMap<string, number | null>, validateOnly = false): void {
    const keys = keysFor(entity)
    const id = idOf(entity)
    const values = new Map(this.#quotas.get(id)?.values)
    for (const [key, value] of changes) {
      if (value === null) values.delete(key)
      else values.set(key, checked(keys, key, value))
    }
    if (validateOnly) return
    if (values.size === 0) this.#quotas.delete(id)
    else this.#quotas.set(id, { entity, values })
  }

  /** The most specific quota for a client, and a name for the clients that share it. */
  find(key: string, user: string, clientId: string): { limit: number; sharedBy: string } | null {
    for (const userName of [user, null, undefined]) {
      for (const clientName of [clientId, null, undefined]) {
        const limit = this.#quotas.get(idOf({ user: userName, 'client-id': clientName }))?.values.get(key)
        if (limit === undefined) continue
        // A default is not shared: each user or client id has it to itself.
        const sharedBy = idOf({
          user: userName === undefined ? undefined : user,
          'client-id': clientName === undefined ? undefined : clientId,
        })
        return { limit, sharedBy }
      }
    }
    return null
  }
}

export function idOf(entity: QuotaEntity): string {
  return JSON.stringify(entity, [...ENTITY_TYPES])
}

function keysFor(entity: QuotaEntity): ReadonlyMap<string, number | null> {
  const types = ENTITY_TYPES.filter((type) => entity[type] !== undefined)
  if (types.length === 0) throw refusal('it is for nobody')
  if (Object.values(entity).includes('')) throw refusal('a name is empty')
  if (entity.ip === undefined) return CLIENT_KEYS
  if (types.length > 1) throw refusal('an IP address cannot be combined with a user or a client id')
  if (entity.ip !== null && entity.ip !== 'localhost' && isIP(entity.ip) === 0)
    throw refusal('it names no IP address')
  return IP_KEYS
}

function checked(keys: ReadonlyMap<string, number | null>, key: string, value: number): number {
  const max = keys.get(key)
  if (max === undefined) throw refusal(`"${key}" is not one of ${[...keys.keys()].join(', ')}`)
  if (!(value > 0)) throw refusal(`"${key}" must be above 0`)
  if (max !== null && (value > max || value % 1 > 1e-6))
    throw refusal(`"${key}" must be a whole number up to ${max}`)
  return value
}

function refusal(problem: string): KafkaError {
  return new KafkaError('INVALID_REQUEST', `The quota is not valid: ${problem}`)
}
