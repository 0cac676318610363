// The inspector's page uses this file too, so it imports nothing.

/** With thousands separators, and exact at any size. */
export function digits(value: bigint | number | string): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** `1 record`, `1,200 records`. */
export function counted(count: number, noun: string): string {
  return `${digits(count)} ${noun}${count === 1 ? '' : 's'}`
}
