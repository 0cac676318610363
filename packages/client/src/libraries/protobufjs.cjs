module.exports = {
  name: 'protobufjs',
  /** @param {(cause: unknown) => never} fail */
  load(fail) {
    try {
      // Version 7 accepts a string that is cut short, garbles map keys and keeps two members of a oneof.
      const { version } = require('protobufjs/package.json')
      if (version.localeCompare('8.8', 'en', { numeric: true }) < 0)
        throw new Error(`it is version ${version}, and 8.8 or later is needed. Run: npm install protobufjs@8`)
      return require('protobufjs')
    } catch (cause) {
      throw fail(cause)
    }
  },
}
