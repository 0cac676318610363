/** Whether CommonJS code can require Node's own modules here. */
module.exports = function requiresBuiltins() {
  try {
    return require('node:events') !== undefined
  } catch {
    return false
  }
}
