import { type Api, ErrorCode, KafkaError, messageOf, type RequestBody } from '@tidemark/shared'
import { brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { ConnectionPool, PoolRequestOptions } from '../../network/connection-pool.ts'

/** One member's own connection to its group's coordinator. */
export class CoordinatorLink {
  readonly #cluster: Cluster
  readonly #groupId: string
  readonly #pool: ConnectionPool

  constructor(cluster: Cluster, groupId: string) {
    this.#cluster = cluster
    this.#groupId = groupId
    this.#pool = cluster.openPool()
  }

  /** One attempt. An error code in the reply is thrown, unless it is `tolerated`. `verb` is as in "join". */
  call<Request, Response extends { errorCode: number; errorMessage?: string | null }>(
    verb: string,
    api: Api<Request, Response>,
    body: RequestBody<NoInfer<Request>>,
    { tolerated, ...options }: PoolRequestOptions & { tolerated?: number },
  ): Promise<Response> {
    const groupId = this.#groupId
    return this.#cluster.coordinators.use(
      'group',
      groupId,
      async (coordinator) => {
        const response = await this.#pool.request(coordinator, api, body, options)
        const { errorCode, errorMessage } = response
        if (errorCode === ErrorCode.NONE || errorCode === tolerated) return response
        throw brokerError(errorCode, `${verb} group "${groupId}"`, { groupId, errorMessage })
      },
      options,
    )
  }

  /**
   * Sends a goodbye, twice if the coordinator has moved. A failure is only logged: it costs the group a
   * session time-out, and nothing else.
   */
  async depart(signal: AbortSignal, send: () => Promise<unknown>): Promise<void> {
    try {
      await send().catch((error: KafkaError) =>
        error.retriable && !signal.aborted ? send() : Promise.reject(error),
      )
    } catch (err) {
      this.#cluster.logger.debug(
        { err, groupId: this.#groupId },
        `Leaving the group failed: ${messageOf(err)}`,
      )
    }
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
  const why =
    lastError?.message ?? 'The event loop may have been blocked, or the coordinator is not answering'
  const message = `No heartbeat to group "${groupId}" succeeded for ${timeoutMs} ms. ${why}`
  return new KafkaError('MEMBERSHIP_LOST', message, { groupId, cause: lastError ?? undefined })
}
