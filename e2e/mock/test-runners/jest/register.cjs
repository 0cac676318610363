const scenarios = require('../shared/scenarios.cjs')

module.exports = function register() {
  const all = scenarios(require('tidemark/client'), require('tidemark/mock-broker'))
  for (const [name, scenario] of Object.entries(all)) test(name, scenario)
}
