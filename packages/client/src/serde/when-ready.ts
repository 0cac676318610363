import { isThenable } from '@tidemark/shared'

/** Applies `next` to a value or to a promise of one, and makes a promise only in the second case. */
export function whenReady<T, R>(value: T | Promise<T>, next: (ready: T) => R | Promise<R>): R | Promise<R> {
  return isThenable(value) ? (value as Promise<T>).then(next) : next(value as T)
}
