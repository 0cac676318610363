import { type Api, ErrorCode, KafkaError, type RequestBody } from '@tidemark/shared'
import { brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { ConnectionPool, PoolRequestOptions } from '../../network/connection-pool.ts'

/** One member's own connection to its group's coordinator. */
export class CoordinatorLink {
  readonly #cluster: Pick<Cluster, 'coordinators'>
  readonly #groupId: string
  readonly #pool: ConnectionPool
  #failedLookUp: unknown

  constructor(cluster: Pick<Cluster, 'coordinators' | 'openPool'>, groupId: string) {
    this.#cluster = cluster
    this.#groupId = groupId
    this.#pool = cluster.openPool()
  }

  /** One attempt. An error code in the reply is thrown, unless it is `tolerated`. `verb` is as in "join". */
  async call<Request, Response extends { errorCode: number; errorMessage?: string | null }>(
    verb: string,
    api: Api<Request, Response>,
    body: RequestBody<NoInfer<Request>>,
    { tolerated, ...options }: PoolRequestOptions & { tolerated?: number },
  ): Promise<Response> {
    const groupId = this.#groupId
    let found = false
    try {
      return await this.#cluster.coordinators.use(
        'group',
        groupId,
        async (coordinator) => {
          found = true
          const response = await this.#pool.request(coordinator, api, body, options)
          const { errorCode, errorMessage } = response
          if (errorCode === ErrorCode.NONE || errorCode === tolerated) return response
          throw brokerError(errorCode, `${verb} group "${groupId}"`, { groupId, errorMessage })
        },
        options,
      )
    } catch (error) {
      if (!found) this.#failedLookUp = error
      throw error
    }
  }

  /** Whether the last call failed, with `error`, before it knew the coordinator. */
  failedToFind(error: KafkaError): boolean {
    return error === this.#failedLookUp
  }

  /** Fails a request that is parked on the coordinator. */
  disconnect(): void {
    this.#pool.disconnect()
  }

  close(): void {
    this.#pool.close()
  }
}

export function sessionExpired(groupId: string, timeoutMs: number, lastError: KafkaError | null): KafkaError {
  const why = lastError?.message ?? 'The process may have been frozen, or the coordinator is not answering'
  const message = `No heartbeat to group "${groupId}" succeeded for ${timeoutMs} ms. ${why}`
  return new KafkaError('MEMBERSHIP_LOST', message, { groupId, cause: lastError ?? undefined })
}
