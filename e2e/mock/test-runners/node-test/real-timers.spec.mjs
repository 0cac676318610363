import { register } from './register.mjs'

register()
