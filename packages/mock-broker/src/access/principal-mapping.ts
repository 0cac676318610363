// The setting `ssl.principal.mapping.rules`, which turns the subject of a client's certificate into a user name.
import { invalidOption } from '@tidemark/shared'

const RULE = /\s*(?:DEFAULT|RULE:((?:\\.|[^\\/])*)\/((?:\\.|[^\\/])*)\/([LU]?))\s*(?:,|$)/gy

/** The function gives the name from the first rule that fits, or null if none does. */
export function principalMapping(rules: string): (subject: string) => string | null {
  const refusal = (): Error =>
    invalidOption(
      'startMockCluster',
      'config "ssl.principal.mapping.rules" must be a list of DEFAULT and RULE:pattern/replacement/, with L or U after it if wanted',
    )
  const matches = [...rules.matchAll(RULE)]
  if (matches.map(([whole]) => whole).join('') !== rules) throw refusal()
  const compiled = matches.map(([, source = '(.*)', replacement = '$1', letters]) => {
    try {
      return {
        pattern: new RegExp(`^(?:${source})$`),
        replacement: replacement.replace(/\\(.)/g, '$1'),
        letters,
      }
    } catch {
      throw refusal()
    }
  })
  return (subject) => {
    const rule = compiled.find(({ pattern }) => pattern.test(subject))
    if (rule === undefined) return null
    const name = subject.replace(rule.pattern, rule.replacement)
    if (rule.letters === 'L') return name.toLowerCase()
    return rule.letters === 'U' ? name.toUpperCase() : name
  }
}
