require('./register.cjs')()
