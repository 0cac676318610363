module.exports = {
  name: 'lru-cache',
  /** @returns {typeof import('lru-cache', { with: { 'resolution-mode': 'import' } })} */
  load: () => /** @type {never} */ (require('lru-cache')),
}
