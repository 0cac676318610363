// A CommonJS adapter with no optional feature.
const { builtInAdapter } = require('@tidemark/conformance')

module.exports = {
  name: 'minimal',
  module: __filename,
  features: [],
  consumer(settings, program) {
    const { start, close } = builtInAdapter('tidemark').consumer(settings, program)
    return { start, close }
  },
}
