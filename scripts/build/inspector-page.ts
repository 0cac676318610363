// Bundles the inspector's page, Preact included, into the four files that the command serves.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const cli = fileURLToPath(new URL('../../packages/cli', import.meta.url))

export async function buildInspectorPage(outdir: string = join(cli, 'dist/inspector-page')): Promise<void> {
  const page = join(cli, 'src/inspector/page')
  const manifest = createRequire(import.meta.url).resolve('preact/package.json')
  const licence = readFileSync(join(manifest, '../LICENSE'), 'utf8')
  await build({
    entryPoints: ['index.html', 'icon.svg', 'main.css', 'main.tsx'].map((name) => join(page, name)),
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir,
    bundle: true,
    minify: true,
    target: 'es2023',
    tsconfig: join(page, 'tsconfig.json'),
    footer: { js: `/*! This file includes Preact.\n\n${licence}*/` },
  })
}
