module.exports = {
  name: 'protobufjs',
  /** @param {(cause: unknown) => never} fail */
  load(fail) {
    try {
      return require('protobufjs')
    } catch (cause) {
      throw fail(cause)
    }
  },
}
