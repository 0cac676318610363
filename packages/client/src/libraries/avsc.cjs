module.exports = {
  name: 'avsc',
  /** @param {(cause: unknown) => never} fail */
  load(fail) {
    try {
      return require('avsc')
    } catch (cause) {
      throw fail(cause)
    }
  },
}
