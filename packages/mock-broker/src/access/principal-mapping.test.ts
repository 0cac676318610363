import { expect, test } from 'vitest'
import { principalMapping } from './principal-mapping.ts'

const RULES = 'RULE:^CN=(.*?),OU=Services.*$/$1/, RULE:^CN=(.*?),OU=(.*?),O=.*$/$1@$2/L'

test.each([
  ['DEFAULT', 'CN=ann,O=Shop', 'CN=ann,O=Shop'],
  [RULES, 'CN=Billing,OU=Services,O=Shop', 'Billing'],
  [RULES, 'CN=Ann,OU=Staff,O=Shop', 'ann@staff'],
  [RULES, 'O=Shop', null],
  [`${RULES},DEFAULT`, 'O=Shop', 'O=Shop'],
  ['RULE:CN=a\\/(b)/x\\/$1/U', 'CN=a/b', 'X/B'],
])('%s maps %s to %s', (rules, subject, user) => {
  expect(principalMapping(rules)(subject)).toBe(user)
})
