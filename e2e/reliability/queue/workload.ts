export const GROUP = 'workers'
export const TOPIC = 'jobs'

/** No Tidemark member succeeds with it. The Java member does. */
export function isPoison(id: number): boolean {
  return id % 100 === 7
}
