module.exports = { name: 're2js', load: () => require('re2js') }
