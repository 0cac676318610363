import { invalidOption } from '@tidemark/shared'

export interface Ensemble {
  /** Each as `host:port`. */
  readonly servers: readonly string[]
  /** Empty, or a path with no trailing slash. */
  readonly chroot: string
}

const DEFAULT_PORT = 2181

/** Whether ZooKeeper takes this text as one step of a path. */
export function isNodeName(name: string): boolean {
  return !/^\.{0,2}$/.test(name) && !/[/\p{Cc}\u{d800}-\u{f8ff}\u{fff0}-\u{10ffff}]/u.test(name)
}

export function parseConnectString(connect: string): Ensemble {
  const refuse = (problem: string): Error =>
    invalidOption('zookeeperOffsetStore', `option "connect" ${problem}`)
  const [hosts = '', ...steps] = connect.trim().replace(/\/$/, '').split('/')
  const servers = hosts.split(',').map((entry) => {
    const [, host, digits] = /^([\w.-]+)(?::(\d+))?$/.exec(entry.trim()) ?? []
    const port = Number(digits ?? DEFAULT_PORT)
    if (host !== undefined && port >= 1 && port <= 65_535) return `${host}:${port}`
    throw refuse('must be like "zk1:2181,zk2:2181/chroot", with host names or IPv4 addresses')
  })
  if (!steps.every(isNodeName)) throw refuse('ends in a chroot that is not a ZooKeeper path')
  return { servers, chroot: steps.map((step) => `/${step}`).join('') }
}
