import { expect, type Page } from '@playwright/test';
import { changed, encoded, footage, largestDifference, transcoded } from '../support/media.ts';
import { test } from '../support/player.ts';

declare const devices: GPUDevice[];

const watchDevices = (page: Page) =>
  page.addInitScript(() => {
    const list: GPUDevice[] = [];
    Object.assign(globalThis, { devices: list });
    const { requestDevice } = Object.getOwnPropertyDescriptors(GPUAdapter.prototype);
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      list.push(await requestDevice.value!.call(this, descriptor));
      return list.at(-1)!;
    };
    // Some versions of Firefox refuse shared memory.
    const { writeBuffer } = Object.getOwnPropertyDescriptors(GPUQueue.prototype);
    GPUQueue.prototype.writeBuffer = function (buffer, offset, data) {
      if (!((data as Uint8Array).buffer instanceof ArrayBuffer)) throw new TypeError('shared');
      writeBuffer.value!.call(this, buffer, offset, data);
      return undefined;
    };
    // Nothing may be read back.
    Object.assign(GPUBuffer.prototype, { mapAsync: undefined });
  });

test('a lost GPU is reported, WebAssembly takes over, and the next file gets a new GPU', async ({
  player,
  page,
}) => {
  const path = encoded('420.pwv1');
  await watchDevices(page);
  await player.visit();
  await player.open(path);
  await player.goTo(1, 'Home', 'ArrowRight');
  await page.evaluate(() => {
    devices[0].destroy();
  });
  await expect(player.at('notice')).toContainText('The GPU was lost');
  await expect(player.at('decoder')).toContainText('WebAssembly');
  await player.goTo(1);
  await player.expectNativeFrame(path, 1);

  await player.open(encoded('next.pwv1'));
  await expect(player.at('decoder')).toHaveText('WebGPU');
  expect(await page.evaluate(() => devices.length)).toBe(2);
});

test('the switch changes the decoder and keeps the frame, and old canvases are let go', async ({
  player,
  page,
}) => {
  const path = encoded('420.pwv1');
  // It is first turned while the GPU is starting.
  await page.addInitScript(() => {
    const { requestAdapter } = Object.getOwnPropertyDescriptors(GPU.prototype);
    navigator.gpu.requestAdapter = () => {
      document.getElementById('use-gpu')!.click();
      return requestAdapter.value!.call(navigator.gpu);
    };
  });
  await player.visit();
  await expect(player.at('decoder')).toContainText('WebAssembly');
  await player.at('use-gpu').check();
  await player.open(path);
  const first = await page.evaluateHandle(() => new WeakRef(document.querySelector('canvas')!));
  await player.goTo(2, 'End');
  for (const decoder of ['WebAssembly', 'WebGPU']) {
    await player.at('use-gpu').click();
    await expect(player.at('decoder')).toContainText(decoder);
    await player.goTo(2);
    await player.expectNativeFrame(path, 2);
  }
  await expect
    .poll(async () => {
      await page.requestGC();
      return first.evaluate((reference) => reference.deref() === undefined);
    })
    .toBe(true);
});

test('a damaged frame is shown and reported', async ({ player }) => {
  // The first block then claims to be another frame's.
  const path = changed('damaged.pwv1', encoded('420.pwv1'), (bytes) =>
    bytes.fill(bytes[39] ^ 0x10, 39, 40),
  );
  await player.visit();
  await player.open(path);
  await player.goTo(0, 'Home');
  await expect(player.at('notice')).toContainText('frame 1: the data at byte 8 belongs to frame');
  await expect(player.at('cover')).toBeHidden();
  await expect(player.at('decoder')).toHaveText('WebGPU');
});

test('a spoiled ProRes slice is filled in and reported, for that frame alone', async ({
  player,
}) => {
  const whole = encoded('hq.icpf', { format: 'yuv422p10le' });
  // These zeros fall among a slice's coefficients, where only the kernels see them.
  const path = changed('spoiled.icpf', whole, (bytes) => bytes.fill(0, 300, 316));
  await player.visit();
  await player.open(path);
  await player.goTo(0, 'Home');
  await expect(player.at('notice')).toContainText('frame 1: a slice is spoiled');
  await expect(player.at('decoder')).toHaveText('WebGPU');
  const onGpu = await player.pixels();
  await player.goTo(1, 'ArrowRight');
  await player.expectNativeFrame(whole, 1);
  await expect(player.at('notice')).not.toContainText('frame 2');

  await player.at('use-gpu').click();
  await expect(player.at('decoder')).toContainText('WebAssembly');
  await player.goTo(0, 'Home');
  expect(largestDifference(await player.pixels(), onGpu)).toBeLessThanOrEqual(1);
});

test('both decoders show HDR alike', async ({ player }) => {
  await player.visit();
  const labels = [
    '-color_primaries',
    'bt2020',
    '-color_trc',
    'smpte2084',
    '-colorspace',
    'bt2020nc',
  ];
  await player.open(
    transcoded(
      footage('pq.mov', { format: 'yuv422p10le' }, '-c:v', 'prores_ks', ...labels),
      'pq.pwv1',
    ),
  );
  await player.goTo(0, 'Home');
  await expect(player.at('color')).toContainText('PQ');
  const onGpu = await player.pixels();
  await player.at('use-gpu').click();
  await expect(player.at('decoder')).toContainText('WebAssembly');
  await player.goTo(0);
  const errors = (await player.pixels()).map((code, i) => Math.abs(code - onGpu[i]));
  expect(errors.reduce((a, b) => a + b) / errors.length).toBeLessThan(0.5);
});

test('the benchmark times WebGPU, and gives no figure once its frames fail', async ({
  player,
  page,
}) => {
  await watchDevices(page);
  await page.goto(player.url('isolated', 'site/bench.html'));
  await player.at('run').click();
  const cells = page.getByRole('row', { name: 'WebGPU' }).getByRole('cell');
  await expect(cells.nth(0)).toHaveText(/^[\d.]+ msp99 [\d.]+ ms\d+ frames$/);
  await page.evaluate(() => {
    const { writeBuffer } = Object.getOwnPropertyDescriptors(GPUQueue.prototype);
    devices[0].queue.writeBuffer = function (buffer, offset, data) {
      writeBuffer.value!.call(this, buffer, offset + 2, data);
      return undefined;
    };
  });
  await expect(cells.nth(1)).toContainText('No figureWebGPU failed');
  await player.at('run').click();
  await expect(player.at('status')).toContainText('Stopped');
});
