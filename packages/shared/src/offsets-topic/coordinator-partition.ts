/** The partition of an internal topic that holds a group or a transactional id; its leader coordinates it. */
export function coordinatorPartitionFor(id: string, partitionCount: number): number {
  let hash = 0
  for (let index = 0; index < id.length; index++) hash = (Math.imul(hash, 31) + id.charCodeAt(index)) | 0
  // Java's string hash. Kafka counts the one int32 that has no absolute value as 0.
  return hash === -(2 ** 31) ? 0 : Math.abs(hash) % partitionCount
}
