import { beforeAll, expect, test } from 'vitest'
import { describeKafka, kafkaBrokers } from '../../support/kafka/index.ts'
import { type Reference, studyKafka } from './reference.ts'
import { EXCLUSIVE, THEMES, type ThemeName, walk } from './walk.ts'

const themes = (Object.keys(THEMES) as ThemeName[]).filter((theme) => !EXCLUSIVE.includes(theme))

describeKafka('random requests, some of them slightly wrong', () => {
  let reference: Reference
  beforeAll(async () => {
    reference = await studyKafka(kafkaBrokers())
  })

  test.each(themes)('get the same answers from the mock as from Kafka: %s', async (theme) => {
    const plan = { theme, seed: 1, steps: 150, patienceMs: 30_000 }
    const first = await walk(reference, plan)
    // Kafka bundles this walk's transactional writes with those of other test files, and can then mix up their error codes.
    const mixedUp = /TRANSACTION_ABORTABLE/.test(first.difference?.detail ?? '')
    const { difference, counts, errors } = mixedUp ? await walk(reference, plan) : first
    expect(difference).toBeNull()
    expect([...counts.values()].reduce((sum, count) => sum + count)).toBeGreaterThan(150)
    expect(errors.size).toBeGreaterThan(3)
  })

  test('show a mock that has one setting wrong', async () => {
    const startMock = () => reference.startMock({ 'offset.metadata.max.bytes': 3 })
    const plan = { theme: 'classic-groups', seed: 1, steps: 150, patienceMs: 30_000 } as const
    const { difference } = await walk({ ...reference, startMock }, plan)
    expect(difference?.detail).toContain('OFFSET_METADATA_TOO_LARGE')
  })
})
