// Fails if a source file imports against the direction in import-rules.ts.
import { readdirSync, readFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { importProblem } from './import-rules.ts'

const packages = fileURLToPath(new URL('../packages', import.meta.url))
const sources = readdirSync(packages)
  .flatMap((name) =>
    readdirSync(join(packages, name, 'src'), { recursive: true, encoding: 'utf8' }).map(
      (file) => `${name}/src/${file.replaceAll(sep, '/')}`,
    ),
  )
  .filter((file) => /\.tsx?$/.test(file) && !/\.test\.ts$|\/testing\//.test(file))

const problems = sources.flatMap((file) =>
  [...readFileSync(join(packages, file), 'utf8').matchAll(/(?:\bfrom |\bimport ?\(?)'([^']+)'/g)].flatMap(
    ([, specifier = '']) => {
      const problem = importProblem(file, specifier)
      return problem === null ? [] : [`packages/${file} imports ${specifier}: ${problem}`]
    },
  ),
)

for (const problem of problems) console.error(problem)
console.log(`Checked the imports of ${sources.length} files: ${problems.length} against the rules`)
process.exitCode = problems.length === 0 ? 0 : 1
