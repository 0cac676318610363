module.exports = {
  name: '@opentelemetry/api',
  /** @param {(cause: unknown) => never} fail */
  load(fail) {
    try {
      return require('@opentelemetry/api')
    } catch (cause) {
      throw fail(cause)
    }
  },
}
