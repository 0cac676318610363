// Times are in the browser's zone.

const pad = (number: number, width = 2): string => String(number).padStart(width, '0')

export function timeOfDay(atMs: number): string {
  const at = new Date(atMs)
  return `${pad(at.getHours())}:${pad(at.getMinutes())}:${pad(at.getSeconds())}`
}

export function dateAndTime(atMs: number): string {
  const at = new Date(atMs)
  return `${at.getFullYear()}-${pad(at.getMonth() + 1)}-${pad(at.getDate())} ${timeOfDay(atMs)}`
}

/** To the millisecond for today, and with the date for any other day. */
export function moment(atMs: number): string {
  const at = new Date(atMs)
  if (at.toDateString() !== new Date().toDateString()) return dateAndTime(atMs)
  return `${timeOfDay(atMs)}.${pad(at.getMilliseconds(), 3)}`
}
