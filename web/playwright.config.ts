import { execFileSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

const executablePath =
  process.env.CHROMIUM ??
  execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();

const offline = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const softwareGpu = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

export default defineConfig({
  testDir: 'tests',
  outputDir: '../build/web/test-results',
  reporter: 'list',
  forbidOnly: true,
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: 'node', testMatch: 'node/*' },
    {
      name: 'with WebGPU',
      testMatch: ['browser/pictures.*', 'browser/gpu.*'],
      use: { launchOptions: { executablePath, args: [...offline, ...softwareGpu] } },
    },
    {
      name: 'without WebGPU',
      testMatch: 'browser/*',
      testIgnore: 'browser/gpu.*',
      use: { launchOptions: { executablePath, args: [...offline, '--disable-gpu'] } },
    },
  ],
});
