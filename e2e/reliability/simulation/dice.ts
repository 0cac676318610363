import { type Random, seededRandom } from '@tidemark/shared'

/** Seeded choices. */
export class Dice {
  readonly random: Random

  constructor(seed: number) {
    this.random = seededRandom(seed)
  }

  /** Both ends are included. */
  int(from: number, to: number): number {
    return from + Math.floor(this.random.next() * (to - from + 1))
  }

  chance(probability: number): boolean {
    return this.random.next() < probability
  }

  pick<const T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)] as T
  }

  /** A stream of its own, so that one part's draws do not shift another's. */
  fork(): Dice {
    return new Dice(this.int(0, 2 ** 31 - 1))
  }
}
