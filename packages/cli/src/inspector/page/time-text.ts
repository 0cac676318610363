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

/** In its two largest units, such as `3 min 20 s`. */
export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000)
  if (seconds < 60) return ms > 0 && seconds === 0 ? '< 1 s' : `${seconds} s`
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)]
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`
}
