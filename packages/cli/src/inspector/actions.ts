// The page's buttons. Only "read again" exists without a mock.
import type { MockCluster } from '@tidemark/mock-broker'
import { HttpError, type HttpRequest, KafkaError, OFFSETS_TOPIC } from '@tidemark/shared'
import * as v from 'valibot'
import { counted } from '../terminal/numbers.ts'
import type { Action, View } from './view.ts'
import type { Watcher } from './watcher.ts'

const actionSchema = v.variant('action', [
  v.strictObject({ action: v.literal('read-again') }),
  v.strictObject({ action: v.literal('compact'), topic: v.string() }),
  v.strictObject({ action: v.literal('jump-clock'), durationMs: v.number() }),
  v.strictObject({ action: v.literal('expire-member'), groupId: v.string(), memberId: v.string() }),
])

export function mockView(mock: MockCluster): View['mock'] {
  const compacted = mock
    .topics()
    .filter(
      (name) => !name.startsWith('__') && mock.topic(name).config['cleanup.policy']?.includes('compact'),
    )
  return { nowMs: mock.now(), compactedTopics: [OFFSETS_TOPIC, ...compacted] }
}

/** Resolves with a sentence for the user, once the view shows the effect. */
export async function act(
  request: HttpRequest,
  watcher: Watcher,
  mock: MockCluster | undefined,
): Promise<string> {
  const action = await actionOf(request)
  if (action.action === 'read-again') return readAgain(watcher)
  if (mock === undefined) throw new HttpError(403, 'ACCESS_DENIED', 'This inspector is read-only')
  // Both can compact the offsets topic, and a timeline cannot show what was removed before it was read.
  if (action.action !== 'expire-member') await watcher.readEveryTimeline()
  const outcome = await apply(action, mock).catch((error: unknown) => {
    throw error instanceof KafkaError ? new HttpError(400, error.code, error.message) : error
  })
  await (action.action === 'expire-member' ? watcher.refresh() : watcher.readLogsAgain())
  return outcome
}

async function readAgain(watcher: Watcher): Promise<string> {
  const problem = await watcher.readLogsAgain()
  if (problem === null) return `Read ${OFFSETS_TOPIC} again.`
  throw new HttpError(502, 'BROKER_NOT_AVAILABLE', `Could not read ${OFFSETS_TOPIC} again. ${problem}`)
}

async function actionOf({ headers, body }: HttpRequest): Promise<Action> {
  // A form on another site cannot send this type, which protects browsers that send no Origin.
  if (!/^application\/json\b/i.test(headers['content-type'] ?? '')) {
    throw new HttpError(415, 'INVALID_ARGUMENT', 'An action must be sent as application/json')
  }
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), actionSchema), (await body()).toString())
  if (parsed.success) return parsed.output
  throw new HttpError(400, 'INVALID_ARGUMENT', `This is not an action: ${parsed.issues[0].message}`)
}

async function apply(action: Exclude<Action, { action: 'read-again' }>, mock: MockCluster): Promise<string> {
  switch (action.action) {
    case 'compact':
      return `Compaction removed ${counted(mock.compact(action.topic), 'record')} from ${action.topic}.`
    case 'jump-clock':
      await mock.advanceTime(action.durationMs)
      return `The cluster's clock now says ${new Date(mock.now()).toISOString()}.`
    case 'expire-member':
      mock.group(action.groupId).expireMember(action.memberId)
      return `Expired ${action.memberId}. A client that is still running will join again.`
  }
}
