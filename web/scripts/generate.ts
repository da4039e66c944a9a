// Completes package/generated: PyroWave's decoding kernels as WGSL, from the GLSL that Vulkan uses,
// and Emscripten's loader, mended and with types.

import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { translate } from 'naga-wasm';
import { mendLoader } from './mend-loader.ts';

const source = join(import.meta.dirname, '../../src');
const packageRoot = join(import.meta.dirname, '../package');

// The variants of arguments.inc on the way to RGB, and the number that api/webgpu.cpp gives to index.
const variants = { 'synthesis.comp': [0, 1, 3, 8], 'index.comp': [255] };

function wgslOf(shader: string, variant: number): string {
  const spirv = execFileSync('glslc', [
    ...[
      '--target-env=vulkan1.1',
      '-O',
      '-Werror',
      `-DWEBGPU_VARIANT=${variant}`,
      '-I',
      source,
      '-o',
      '-',
    ],
    join(source, 'pyrowave/gpu/shaders', shader),
  ]);
  return translate({ from: 'spirv', to: 'wgsl', source: new Uint8Array(spirv) }).replace(
    /^ +/gm,
    '',
  );
}

const kernels = Object.entries(variants).flatMap(([shader, numbers]) =>
  numbers.map((variant) => {
    const code = wgslOf(shader, variant);
    const bindings = [...code.matchAll(/@binding\((\d+)\)/g)].map(([, number]) => Number(number));
    return { variant, bindings, code };
  }),
);

writeFileSync(
  join(packageRoot, 'generated/kernels.js'),
  `export const kernels = ${JSON.stringify(kernels)};\n`,
);
writeFileSync(
  join(packageRoot, 'generated/kernels.d.ts'),
  'export const kernels: { variant: number; bindings: number[]; code: string }[];\n',
);
const loader = join(packageRoot, 'generated/framekiln.js');
writeFileSync(loader, mendLoader(readFileSync(loader, 'utf8')));
copyFileSync(join(packageRoot, 'emscripten.d.ts'), join(packageRoot, 'generated/framekiln.d.ts'));
copyFileSync(join(source, '../LICENSE'), join(packageRoot, 'LICENSE'));
