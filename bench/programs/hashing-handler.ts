import { pbkdf2Sync } from 'node:crypto'

/** A fixed amount of work for one processor, of a few milliseconds. */
export default function hash({ value }: { value: Buffer }): void {
  pbkdf2Sync(value, 'salt', 20_000, 32, 'sha256')
}
