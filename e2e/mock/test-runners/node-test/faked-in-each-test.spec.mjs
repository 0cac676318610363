import { register } from './register.mjs'

register((t) => t.mock.timers.enable())
