import * as v from 'valibot'
import { expect, it } from 'vitest'
import { checkOptions } from './check-options.ts'

const schema = v.strictObject({
  groupId: v.string(),
  retry: v.optional(v.strictObject({ attempts: v.pipe(v.number(), v.minValue(1)) })),
})

it.each([
  [{}, 'option "groupId" must be given'],
  [{ groupId: 'g', groupID: 'g' }, 'option "groupID" is not known'],
  [{ groupId: 'g', retry: { attempts: 0 } }, 'option "retry.attempts" must be >=1, not 0'],
  [{ groupId: 'g', retry: { attempts: 'hunter2' } }, 'option "retry.attempts" must be number'],
  [{ groupId: 123456 }, 'option "groupId" must be string'],
  [{ groupId: 'g', 'password=hunter2': 1 }, 'option "password" is not known'],
  [undefined, 'the options must be given'],
])('refuses %j by name', (options, problem) => {
  expect(() => checkOptions('consumer', schema, options)).toThrow(
    expect.objectContaining({ code: 'INVALID_OPTION', message: `consumer: ${problem}` }),
  )
})
