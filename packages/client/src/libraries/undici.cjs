module.exports = { name: 'undici', load: () => require('undici') }
