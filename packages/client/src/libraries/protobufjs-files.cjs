// The definitions that protobufjs ships and does not load by itself.
module.exports = {
  name: 'protobufjs',
  /**
   * @param {(cause: unknown) => never} fail
   * @returns {Map<string, object>}
   */
  load(fail) {
    try {
      return new Map(
        Object.entries({
          'google/protobuf/api.proto': require('protobufjs/google/protobuf/api.json'),
          'google/protobuf/descriptor.proto': require('protobufjs/google/protobuf/descriptor.json'),
          'google/protobuf/source_context.proto': require('protobufjs/google/protobuf/source_context.json'),
          'google/protobuf/type.proto': require('protobufjs/google/protobuf/type.json'),
        }),
      )
    } catch (cause) {
      throw fail(cause)
    }
  },
}
