module.exports = {
  name: 'node-zookeeper-client',
  /** @param {(cause: unknown) => never} fail */
  load(fail) {
    try {
      return require('node-zookeeper-client')
    } catch (cause) {
      throw fail(cause)
    }
  },
}
