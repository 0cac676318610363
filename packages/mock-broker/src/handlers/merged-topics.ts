/** Lists each topic once, and each of its partitions once. Of a partition's entries the last counts. */
export function mergedTopics<Item extends { partitionIndex: number }>(
  topics: readonly { name: string; partitions: Item[] }[],
): { name: string; partitions: Item[] }[] {
  const merged = new Map<string, Map<number, Item>>()
  for (const { name, partitions } of topics)
    for (const item of partitions)
      merged.set(name, (merged.get(name) ?? new Map()).set(item.partitionIndex, item))
  return [...merged].map(([name, items]) => ({ name, partitions: [...items.values()] }))
}
