import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@playwright/test';
import { encoded, folder, largestDifference, nativeDecode, webRoot } from '../support/media.ts';

const packageFile = (name: string) => readFileSync(join(webRoot, 'package', name));

test("the packed package installs into an empty project, where its README's example decodes a frame", () => {
  const project = join(folder, 'a project é');
  mkdirSync(project);
  const run = (program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd: project, stdio: 'pipe', timeout: 60_000 });
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  run(
    'npm',
    'install',
    '--offline',
    `./${run('npm', 'pack', '--silent', join(webRoot, 'package')).toString().trim()}`,
  );

  const movieFrame = encoded('one.icpf', { format: 'yuv422p10le', frames: 1 });
  writeFileSync(join(project, 'frame.icpf'), readFileSync(movieFrame));
  writeFileSync(
    join(project, 'main.ts'),
    /```js\n(.*?)```/s.exec(packageFile('README.md').toString())![1],
  );
  const types = ['--types', 'node', '--typeRoots', join(webRoot, 'node_modules/@types')];
  run(
    join(webRoot, 'node_modules/.bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    ...types,
    'main.ts',
  );
  run('node', 'main.js');
  expect(
    largestDifference(readFileSync(join(project, 'frame.rgba')), nativeDecode(movieFrame, 'rgba')),
  ).toBeLessThanOrEqual(1);
});

test('the module, its loader and the kernels take under 400 kB compressed', () => {
  const parts = ['framekiln.wasm', 'framekiln.js', 'kernels.js'].map((name) =>
    gzipSync(packageFile(`generated/${name}`)),
  );
  expect(Buffer.concat(parts).length).toBeLessThan(400_000);
});

test("the package has the library's version", () => {
  const header = readFileSync(join(webRoot, '../include/framekiln/framekiln.h'), 'utf8');
  const version = [...header.matchAll(/KILN_VERSION_[A-Z]+ (\d+)/g)]
    .map(([, part]) => part)
    .join('.');
  expect(JSON.parse(packageFile('package.json').toString())).toMatchObject({ version });
});
