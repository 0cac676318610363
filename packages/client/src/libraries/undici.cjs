module.exports = {
  name: 'undici',
  // Bun answers the bare name with a stand-in of its own, which has no working agent.
  /** @returns {typeof import('undici')} */
  load: () => require('undici/index.js'),
}
