module.exports = {
  name: 'string-width',
  /** @returns {typeof import('string-width', { with: { 'resolution-mode': 'import' } })} */
  load: () => /** @type {never} */ (require('string-width')),
}
