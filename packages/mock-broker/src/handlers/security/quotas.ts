import {
  type AlterClientQuotasRequestEntityData,
  apis,
  type DescribeClientQuotasRequest,
  KafkaError,
} from '@tidemark/shared'
import { ENTITY_TYPES, idOf, type QuotaEntity, type QuotaStore } from '../../access/quota-store.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { invalidRequest, outcomeOf, repeated } from '../outcome.ts'

const MATCH = { name: 0, default: 1, any: 2 } as const

export function quotaHandlers(quotas: QuotaStore): Handler[] {
  const describe = defineHandler({
    api: apis.DescribeClientQuotas,
    versions: [0, 1],
    handle(request) {
      const fits = filterOf(request)
      return {
        entries: quotas
          .all()
          .filter(({ entity }) => fits(entity))
          .map(({ entity, values }) => ({
            entity: Object.entries(entity).map(([entityType, entityName]) => ({ entityType, entityName })),
            values: [...values].map(([key, value]) => ({ key, value })),
          })),
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode, entries: null }),
  })

  const alter = defineHandler({
    api: apis.AlterClientQuotas,
    versions: [0, 1],
    handle({ entries, validateOnly }) {
      // As in Kafka, the first entry for an entity takes effect, and a second one replaces its result with an error.
      const results = new Map<string, { entity: AlterClientQuotasRequestEntityData[]; errorCode: number }>()
      for (const { entity: parts, ops } of entries) {
        const entity: QuotaEntity = Object.fromEntries(
          parts.map((part) => [part.entityType, part.entityName]),
        )
        const unknown = Object.keys(entity).filter((type) => !isEntityType(type))
        const id = idOf(entity) + unknown.join()
        const outcome = outcomeOf(() => {
          if (results.has(id) || repeated(ops.map(({ key }) => key)).size > 0)
            throw invalidRequest('The request names an entity or one of its quotas more than once')
          if (unknown.length > 0) throw invalidRequest(`A quota is for one of ${ENTITY_TYPES.join(', ')}`)
          quotas.alter(
            entity,
            new Map(ops.map(({ key, value, remove }) => [key, remove ? null : value])),
            validateOnly,
          )
          return {}
        })
        results.set(id, {
          entity: [...new Map(parts.map((part) => [part.entityType, part])).values()],
          ...outcome,
        })
      }
      return { entries: [...results.values()] }
    },
    errorResponse: ({ entries }, errorCode) => ({
      entries: entries.map(({ entity }) => ({ entity, errorCode })),
    }),
  })

  return [describe, alter]
}

function isEntityType(type: string): type is keyof QuotaEntity {
  return (ENTITY_TYPES as readonly string[]).includes(type)
}

function filterOf({ components, strict }: DescribeClientQuotasRequest): (entity: QuotaEntity) => boolean {
  /** Undefined takes any name, and the default too. */
  const wanted = new Map<keyof QuotaEntity, string | null | undefined>()
  for (const { entityType, matchType, match } of components) {
    if (entityType === '') throw invalidRequest('An entity type is empty')
    if (!isEntityType(entityType)) throw new KafkaError('UNSUPPORTED_VERSION', 'An entity type is unknown')
    if (wanted.has(entityType)) throw invalidRequest(`The filter has "${entityType}" twice`)
    if (matchType < MATCH.name || matchType > MATCH.any || (matchType === MATCH.name) === (match === null))
      throw invalidRequest('A name goes with an exact match, and with no other')
    wanted.set(entityType, matchType === MATCH.any ? undefined : match)
  }
  if (wanted.has('ip') && wanted.size > 1)
    throw invalidRequest('An IP address cannot be combined with a user or a client id')
  return (entity) =>
    (!strict || Object.keys(entity).length === wanted.size) &&
    [...wanted].every(
      ([type, name]) => entity[type] !== undefined && (name === undefined || entity[type] === name),
    )
}
