const PLAIN = /^[a-z0-9]([a-z0-9._-]{0,62}[a-z0-9])?$/
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/

/**
 * A short folder name for any id, legal on every system and distinct also on a disk that ignores case.
 * Stored offsets are found by it, so it can never change.
 */
export function folderName(id: string): string {
  if (PLAIN.test(id) && !WINDOWS_DEVICE.test(id)) return id
  const readable = id
    .replace(/[^A-Za-z0-9_-]/g, '_')
    .slice(0, 40)
    .toLowerCase()
  // UTF-8 would give all lone surrogates the same bytes.
  return `${readable}~${process.getBuiltinModule('node:crypto').createHash('sha256').update(id, 'utf16le').digest('hex').slice(0, 20)}`
}
