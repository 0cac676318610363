import { randomBytes } from 'node:crypto'
import { type ClientOptions, createClient } from '@tidemark/client'
import type { MockCluster } from '@tidemark/mock-broker'
import {
  HttpError,
  type HttpReply,
  type HttpRequest,
  isLoopbackHost,
  jsonReply,
  serveHttp,
  silentLogger,
  stderrLogger,
  systemClock,
} from '@tidemark/shared'
import { act, mockView } from './actions.ts'
import { readPageFiles } from './page-files.ts'
import type { View } from './view.ts'
import { Watcher } from './watcher.ts'

/** Short, so that the page soon says what is wrong. The next turn tries again. */
const DEFAULT_PATIENCE_MS = 5000
const MAX_ACTION_BYTES = 256 * 1024

export interface InspectorOptions {
  connection: ClientOptions
  /** The cluster behind `connection`, if this process runs it. It adds the buttons. */
  mock?: MockCluster
  /** `127.0.0.1` by default. Any host but loopback needs a token. */
  host?: string
  /** A free one by default. */
  port?: number
  allowedHosts?: readonly string[]
  /** Required of every request but those for the page's files. A random one by default, off loopback. */
  token?: string
  /** The rest between two readings. Default 1000. */
  intervalMs?: number
  /** Where the built page is, if not in this package. */
  pageDirectory?: string
  /** Abandons the start. It has no effect afterwards. */
  signal?: AbortSignal
}

export interface Inspector extends AsyncDisposable {
  /** Carries a token that the inspector made, and never one that it was given. */
  readonly url: string
  close(): Promise<void>
}

/** Serves the inspector's page. It fails at once if a cluster that is not the given mock cannot be reached. */
export async function startInspector(options: InspectorOptions): Promise<Inspector> {
  const { connection, mock, host = '127.0.0.1', port, allowedHosts, intervalMs = 1000 } = options
  const page = await readPageFiles(options.pageDirectory)
  const patienceMs = connection.requestTimeoutMs ?? DEFAULT_PATIENCE_MS
  const client = createClient({
    ...connection,
    requestTimeoutMs: patienceMs,
    retryTimeoutMs: patienceMs,
    clientId: connection.clientId ?? 'tidemark-inspector',
    autoCreateTopics: false,
    // Failures are shown on the page.
    logger: silentLogger,
  })
  const watcher = new Watcher(client, connection.runtime?.clock ?? systemClock, intervalMs)

  async function answer(request: HttpRequest): Promise<HttpReply> {
    const { method, path, query } = request
    const file = method === 'GET' ? page.get(path) : undefined
    if (file !== undefined) return file
    switch (`${method} ${path}`) {
      case 'GET /api/view': {
        const known = watcher.view(query.get('group'), query.get('search') ?? '')
        // The inspector may reach a mock by addresses that only it has.
        const cluster = mock && known.cluster ? { ...known.cluster, brokers: mock.brokers } : known.cluster
        return jsonReply({ ...known, cluster, mock: mock ? mockView(mock) : null } satisfies View)
      }
      case 'GET /api/record':
      case 'GET /api/event': {
        const [offset, log] = [offsetIn(query), watcher.log(query.get('group') ?? '')]
        if (path === '/api/event') return jsonReply({ parts: kept('event', log?.parts(offset)) })
        return jsonReply({ fields: kept('record', log?.fields(offset)) })
      }
      case 'POST /api/action':
        return jsonReply({ message: await act(request, watcher, mock) })
      default:
        throw new HttpError(404, 'INVALID_ARGUMENT', 'The inspector has no such page')
    }
  }

  try {
    if (mock === undefined) await client.admin.describeCluster({ signal: options.signal })
    const made =
      options.token !== undefined || isLoopbackHost(host) ? undefined : randomBytes(24).toString('base64url')
    const server = await serveHttp(
      {
        name: 'the inspector',
        host,
        port,
        token: options.token ?? made,
        allowedHosts,
        publicPaths: [...page.keys()],
        maxBodyBytes: MAX_ACTION_BYTES,
        logger: stderrLogger('tidemark'),
      },
      answer,
    )
    async function close(): Promise<void> {
      watcher.close()
      await Promise.all([server.close(), client.close()])
    }
    // A browser does not send the fragment, so the token stays out of proxies' logs.
    return {
      url: `${server.url}/${made ? `#token=${made}` : ''}`,
      close,
      [Symbol.asyncDispose]: close,
    }
  } catch (error) {
    await client.close()
    throw error
  }
}

function offsetIn(query: URLSearchParams): bigint {
  const offset = query.get('offset') ?? ''
  if (/^\d{1,19}$/.test(offset)) return BigInt(offset)
  throw new HttpError(400, 'INVALID_ARGUMENT', 'The offset must be a whole number')
}

function kept<T>(what: string, value: T | null | undefined): T {
  if (value !== null && value !== undefined) return value
  throw new HttpError(404, 'OFFSET_OUT_OF_RANGE', `The inspector no longer keeps this ${what}`)
}
