import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@playwright/test';
import { encoded, folder, largestDifference, nativeDecode, webRoot } from '../support/media.ts';

const packageFile = (name: string) => readFileSync(join(webRoot, 'package', name));

const project = join(folder, 'a project é');
const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, {
    cwd: project,
    stdio: 'pipe',
    timeout: 60_000,
    env: { ...process.env, FORCE_COLOR: '0' },
  });
const runModule = (code: string) =>
  run(
    'node',
    '--expose-gc',
    '--input-type=module',
    '-e',
    `import { Framekiln } from 'framekiln'; ${code}`,
  ).toString();

test.beforeAll(() => {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  run(
    'npm',
    'install',
    '--offline',
    `./${run('npm', 'pack', '--silent', join(webRoot, 'package')).toString().trim()}`,
  );
});

test("in an empty project, the packed package's README example decodes a frame", () => {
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
    '--lib',
    'es2023',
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

test('CommonJS can require it', () => {
  expect(run('node', '-p', "require('framekiln').pwv1HeaderSize").toString()).toBe('24\n');
});

test("it has threads whatever Node's flags, and adds no globals", () => {
  const printed = runModule(`
    const before = Object.keys(globalThis);
    const { threads } = await Framekiln.load({ threads: 2 });
    console.log(threads, Object.keys(globalThis).filter((name) => !before.includes(name)));`);
  expect(printed).toBe('2 []\n');
});

test('a process survives a load that fails', () => {
  const printed = runModule(`
    await Framekiln.load({ wasmUrl: 'absent.wasm' }).catch(({ code }) => console.log(code));`);
  expect(printed).toBe('unsupported\n');
});

test("a closed library's memory is collected", () => {
  const printed = runModule(`
    let memory;
    WebAssembly.Memory = class extends WebAssembly.Memory {
      constructor(limits) {
        memory = new WeakRef(super(limits));
      }
    };
    await Framekiln.load({ threads: 2 }).then((kiln) => kiln.close());
    for (let turn = 0; turn < 200 && memory.deref(); turn++) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      gc();
    }
    console.log(memory.deref());`);
  expect(printed).toBe('undefined\n');
});

test('Vite bundles it with no settings', () => {
  const script = "import { Framekiln } from 'framekiln'; Framekiln.load();";
  writeFileSync(join(project, 'index.html'), `<script type="module">${script}</script>`);
  expect(run(join(webRoot, 'node_modules/.bin/vite'), 'build').toString()).toMatch(
    /framekiln-.*\.wasm/,
  );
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
