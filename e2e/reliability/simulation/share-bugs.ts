import type { PlantedBug } from './planted-bugs.ts'

const SHARE = 'packages/client/src/consumer/share'

/** Bugs that show the checkers of share groups can fail. */
export const SHARE_BUGS: Record<string, PlantedBug> = {
  'a record is accepted when its handler starts': {
    file: `${SHARE}/handler-outlet.ts`,
    find: 'this.inHand.add(hold, startedAtMs)',
    replace: 'this.inHand.add(hold, startedAtMs); hold.answer(1)',
    caughtBy: 'acknowledgementsFollowWork',
    likelySeed: 3,
  },
  'a record is rejected before its dead letter is stored': {
    file: `${SHARE}/verdicts.ts`,
    find: 'await this.#topics.write(record, failure)',
    replace: 'hold.answer(REJECT); await this.#topics.write(record, failure)',
    caughtBy: 'acknowledgementsFollowWork',
    likelySeed: 1,
  },
  'a record that has used up its deliveries is released': {
    file: `${SHARE}/verdicts.ts`,
    find: 'if (hold.attempt <= this.#maxAttempts) return true',
    replace: 'if (hold.attempt <= this.#maxAttempts) return true; hold.answer(RELEASE); return false',
    caughtBy: 'nothingLost',
    likelySeed: 4,
  },
  'the handler gets the spare deliveries': {
    file: `${SHARE}/verdicts.ts`,
    find: 'if (hold.attempt <= this.#maxAttempts) return true',
    replace: 'return true',
    caughtBy: 'attemptsAreBounded',
    likelySeed: 4,
  },
  'locks are not renewed': {
    file: `${SHARE}/locks.ts`,
    find: 'if (!this.#renews) return earliest',
    replace: 'return earliest',
    caughtBy: 'locksHold',
    likelySeed: 2,
  },
  'a lost lock leaves the signal alone': {
    file: `${SHARE}/share-engine.ts`,
    find: 'for (const context of handed) CallContext.abort(context, error)',
    replace: '',
    caughtBy: 'locksHold',
    likelySeed: 25,
  },
  'a member takes all that it can get': {
    file: `${SHARE}/line.ts`,
    find: 'const wanted = free +',
    replace: 'const wanted = 500 +',
    caughtBy: 'takesWhatItCanStart',
    likelySeed: 1,
  },
  'a skipped record is never acknowledged': {
    file: `${SHARE}/verdicts.ts`,
    find: 'this.counts.skipped++',
    replace: 'return',
    caughtBy: 'queueDrains',
    likelySeed: 3,
  },
}
