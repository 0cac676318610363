import { loadLibrary, messageOf } from '@tidemark/shared'
import { Refusal } from '../refusal.ts'
import re2js from './re2js.cjs'

/**
 * Compiles a subscription's regular expression as Kafka does: RE2 syntax, matching whole names in
 * linear time. JavaScript's own engine differs in syntax, and a pattern could make it hang the broker.
 */
export function compileTopicPattern(source: string): (topic: string) => boolean {
  // Loaded on first use, and synchronously, so that a virtual clock does not run on meanwhile.
  const { RE2JS } = loadLibrary(re2js, 'A subscription by regular expression')
  try {
    const pattern = RE2JS.compile(source)
    return (topic) => pattern.matches(topic)
  } catch (error) {
    throw new Refusal(
      'INVALID_REGULAR_EXPRESSION',
      `The subscription ${source} is not a valid RE2 regular expression: ${messageOf(error)}.`,
    )
  }
}
