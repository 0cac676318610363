module.exports = { name: 'snappyjs', load: () => require('snappyjs') }
