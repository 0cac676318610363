const roundTrip = require('./round-trip.cjs')

roundTrip(require('tidemark/client'), require('tidemark/mock-broker')).then(console.log)
