// The host of an ACL: `*`, an IP address, or a range in CIDR notation.
import { BlockList, isIP } from 'node:net'

function rangeOf(pattern: string): BlockList | null {
  const [, address = '', bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(pattern) ?? []
  const family = isIP(address)
  const width = family === 4 ? 32 : 128
  if (family === 0 || Number(bits ?? 0) > width) return null
  const range = new BlockList()
  range.addSubnet(address, Number(bits ?? width), family === 4 ? 'ipv4' : 'ipv6')
  return range
}

export function hostProblem(pattern: string): string | null {
  if (pattern === '') return 'its host is empty'
  return pattern.includes('/') && rangeOf(pattern) === null
    ? 'its host is not a range such as 10.0.0.0/8'
    : null
}

export function hostMatches(pattern: string, address: string): boolean {
  if (pattern === '*' || pattern === address) return true
  const family = isIP(address)
  return family !== 0 && (rangeOf(pattern)?.check(address, family === 4 ? 'ipv4' : 'ipv6') ?? false)
}
