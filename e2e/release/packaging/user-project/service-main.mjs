import { serve } from './service.mjs'

serve(...process.argv.slice(2)).then((refusals) => console.log(JSON.stringify(refusals)))
