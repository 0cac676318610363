module.exports = { name: 'msgpackr', load: () => require('msgpackr') }
