const NUMERIC = /(Timeout|Interval|MaxAge|InMs|Bytes|BytesPerPartition)$/

/** kafkajs takes fractions and numeric strings for times and sizes, such as `30000 / 7` or an environment variable. */
export function withWholeNumbers<Config extends object>(config: Config): Config {
  const entries = Object.entries(config ?? {}).map(([name, value]) => {
    const isNumber = typeof value === 'number' || (typeof value === 'string' && value.trim() !== '')
    return [name, NUMERIC.test(name) && isNumber ? Math.ceil(Number(value)) : value]
  })
  return Object.fromEntries(entries)
}
