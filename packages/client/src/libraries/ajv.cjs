module.exports = {
  name: 'ajv',
  /** @param {(cause: unknown) => never} fail */
  load(fail) {
    try {
      return {
        draft7: require('ajv/dist/ajv').default,
        draft2019: require('ajv/dist/2019').default,
        draft2020: require('ajv/dist/2020').default,
      }
    } catch (cause) {
      throw fail(cause)
    }
  },
}
