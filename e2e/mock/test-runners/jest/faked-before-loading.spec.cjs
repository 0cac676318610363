jest.useFakeTimers({ now: 0 })
require('./register.cjs')()
