import { expect, it } from 'vitest'
import { FetchSession } from './fetch-session.ts'

const target = (partition: number, fetchOffset = 0n, topicId = 'id') => {
  return {
    key: `t-${partition}`,
    topic: 't',
    topicId,
    partition,
    fetchOffset,
    currentLeaderEpoch: 0,
    partitionMaxBytes: 1,
  }
}

function opened() {
  const session = new FetchSession()
  session.request([target(0), target(1), target(2)])
  session.accept(7)
  return session
}

it('lists only what changed and forgets what is gone', () => {
  expect(opened().request([target(0), target(1, 5n)])).toMatchObject({
    sessionId: 7,
    sessionEpoch: 1,
    topics: [{ partitions: [{ partition: 1, fetchOffset: 5n }] }],
    forgottenTopicsData: [{ topic: 't', partitions: [2] }],
  })
})

it.each([
  ['a failure', (session: FetchSession) => session.reset(), 'id'],
  ['a reply with no session', (session: FetchSession) => session.accept(0), 'id'],
  ['a new topic id', () => undefined, 'other'],
])('asks in full after %s', (_, disturb, topicId) => {
  const session = opened()
  disturb(session)
  expect(session.request([target(0, 0n, topicId)])).toMatchObject({
    sessionEpoch: 0,
    topics: [{ topicId, partitions: [{ partition: 0 }] }],
    forgottenTopicsData: [],
  })
})
