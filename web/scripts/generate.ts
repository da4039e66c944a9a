// Completes package/generated: the decoding kernels as WGSL, from the GLSL that Vulkan uses,
// and Emscripten's loader, mended and with types.

import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { translate } from 'naga-wasm';
import { mendLoader } from './mend-loader.ts';

const source = join(import.meta.dirname, '../../src');
const packageRoot = join(import.meta.dirname, '../package');

const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).sort();
const textOf = (file: string): string => readFileSync(join(source, file), 'utf8');

const constants = new Map(
  files
    .filter((file) => file.endsWith('arguments.inc'))
    .flatMap((file) => [...textOf(file).matchAll(/^KILN_CONSTANT int (\w+) = (\d+);/gm)])
    .map(([, name, value]) => [name, Number(value)]),
);

/** A shader that runs on WebGPU lists its variants at its head, by the names of arguments.inc. */
function variantsOf(file: string): number[] {
  const list = /^\/\/ WebGPU's variants: (.*)\.$/m.exec(textOf(file))?.[1];
  const valueOf = (flag: string): number => {
    const value = flag === '0' ? 0 : constants.get(flag);
    if (value === undefined) throw new Error(`${file} names the unknown variant ${flag}`);
    return value;
  };
  return (list?.split(', ') ?? []).map((flags) =>
    flags.split(' | ').reduce((variant, flag) => variant | valueOf(flag), 0),
  );
}

function wgslOf(file: string, variant: number): string {
  const level = textOf(file).includes('// WebGPU takes it unoptimised') ? '-O0' : '-O';
  const options = ['--target-env=vulkan1.1', level, '-Werror', `-DWEBGPU_VARIANT=${variant}`];
  const spirv = execFileSync('glslc', [...options, '-I', source, '-o', '-', join(source, file)]);
  const code = translate({ from: 'spirv', to: 'wgsl', source: new Uint8Array(spirv) });
  return code.replace(/^ +/gm, '');
}

const kernels = files
  .filter((file) => file.endsWith('.comp'))
  .flatMap((file) =>
    variantsOf(file).map((variant) => {
      const code = wgslOf(file, variant);
      const bindings = [...code.matchAll(/@binding\((\d+)\)/g)].map(([, number]) => Number(number));
      return {
        shader: `${file.split(sep)[0]}/${basename(file, '.comp')}`,
        variant,
        bindings,
        code,
      };
    }),
  );

writeFileSync(
  join(packageRoot, 'generated/kernels.js'),
  `export const kernels = ${JSON.stringify(kernels)};\n`,
);
writeFileSync(
  join(packageRoot, 'generated/kernels.d.ts'),
  'export const kernels: { shader: string; variant: number; bindings: number[]; code: string }[];\n',
);
const loader = join(packageRoot, 'generated/framekiln.js');
writeFileSync(loader, mendLoader(readFileSync(loader, 'utf8')));
copyFileSync(join(packageRoot, 'emscripten.d.ts'), join(packageRoot, 'generated/framekiln.d.ts'));
copyFileSync(join(source, '../LICENSE'), join(packageRoot, 'LICENSE'));
