import { decodeSkipMap } from '@tidemark/shared'
import { isAtMostOnce } from '../scenario.ts'
import type { StoredCommit } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** When a commit is stored, all that it would make the next owner pass over is finished. */
export function* commitsFollowWork(evidence: Evidence): Iterable<string> {
  if (isAtMostOnce(evidence.scenario)) return
  for (const audience of evidence.audiences) {
    const work = [
      ...evidence.records.map((record) => ({
        ...record,
        doneAtMs: evidence.releasedAtMs(audience, record),
      })),
      ...evidence.copies.map((copy) => ({
        ...copy,
        id: `the copy of ${copy.of}`,
        topicId: evidence.world.archive.topicId(copy.topic),
        sinceEpoch: -1,
        doneAtMs: Math.min(
          evidence.finishedAtMs(audience, copy.of),
          evidence.copiedAtMs(copy.of, ({ attempts }) => attempts > copy.attempts),
        ),
      })),
    ]
    for (const commit of evidence.commits.filter((each) => each.audience === audience)) {
      const { topic, topicId, partition, nextOffset, atMs } = commit
      const passes = passedBy(commit)
      const open = work.find(
        (item) =>
          item.doneAtMs > atMs && item.topicId === topicId && item.partition === partition && passes(item),
      )
      if (open)
        yield `The commit of ${topic}-${partition}@${nextOffset} at ${atMs % 1e6} ms passes ${open.id}, which is unfinished`
    }
  }
}

/** An epoch from before a truncation tells the next owner not to trust the offsets beyond it. */
export function passedBy(commit: StoredCommit): (item: { offset: bigint; sinceEpoch: number }) => boolean {
  const { nextOffset, leaderEpoch = Infinity, metadata = '' } = commit
  const map = decodeSkipMap(metadata)
  return ({ offset, sinceEpoch }) =>
    offset < nextOffset
      ? sinceEpoch <= leaderEpoch
      : map !== null &&
        sinceEpoch <= map.leaderEpoch &&
        map.finished.some(({ start, end }) => start <= offset && offset < end)
}
