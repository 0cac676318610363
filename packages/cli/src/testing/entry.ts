// The command as a child process, from source.
import { main } from '../main.ts'

main()
