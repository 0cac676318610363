// Packs the build into a folder of tarballs, each of which installs alone. Usage: pack.ts FOLDER
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { listTarballs } from './build/tarballs.ts'

const destination = resolve(process.argv[2] ?? 'tarballs')
mkdirSync(destination, { recursive: true })

const staging = mkdtempSync(join(tmpdir(), 'tidemark-pack-'))
try {
  const tarballs = listTarballs()
  for (const { fileName, manifest, files } of tarballs) {
    const folder = join(staging, fileName.replace('.tgz', ''))
    for (const [path, source] of files)
      if (existsSync(source)) cpSync(source, join(folder, path), { recursive: true })
    writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)
  }
  const folders = readdirSync(staging)
  const printed = execFileSync('npm', ['pack', '--silent', ...folders.map((name) => `./${name}`)], {
    cwd: staging,
    encoding: 'utf8',
    shell: process.platform === 'win32',
  })
  for (const [index, packed] of printed.trim().split(/\r?\n/).entries()) {
    cpSync(join(staging, packed), join(destination, `${folders[index]}.tgz`))
    console.log(`${folders[index]}.tgz`)
  }
} finally {
  rmSync(staging, { recursive: true })
}
