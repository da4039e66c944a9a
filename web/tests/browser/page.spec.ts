import { expect, type Page } from '@playwright/test';
import { changed, encoded, footage, transcoded } from '../support/media.ts';
import { test } from '../support/player.ts';

test('with no file, a scene that the page encodes plays', async ({ player, page }) => {
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await player.visit();
  await expect(player.at('codec')).toContainText('PyroWave');
  await expect(player.at('frame')).toHaveText(/Frame \d\d+ of 120/);
  await player.goTo(0, 'Home');
  const first = await player.pixels();
  await player.goTo(1, 'ArrowRight');
  expect(first.equals(await player.pixels())).toBe(false);
});

for (const [manner, decoder] of [
  ['isolated', /WebAssembly, \d+ threads/],
  ['plain', 'WebAssembly, 1 thread'],
  ['isolated-no-workers', 'WebAssembly, 1 thread'],
] as const) {
  test(`a page that is ${manner} decodes on the threads that it may have`, async ({ player }) => {
    const path = encoded('720.mov', { size: '1280x720' });
    await player.visit(manner);
    await player.open(path);
    await player.goTo(2, 'End');
    await expect(player.at('decoder')).toHaveText(decoder);
    await player.expectNativeFrame(path, 2);
  });
}

/** A display of 60 Hz whose clock moves only with its refreshes, as far as it is told to. */
async function stoppedDisplay(page: Page) {
  await page.addInitScript(() => {
    const display = Object.assign(globalThis, { time: 0, stopAt: 0 });
    performance.now = () => display.time;
    display.requestAnimationFrame = (call) =>
      window.setTimeout(() => {
        if (display.time < display.stopAt) display.time += 1000 / 60;
        call(display.time);
      });
  });
  return async (stopAt: number) => {
    await page.evaluate((time) => Object.assign(globalThis, { stopAt: time }), stopAt);
    await expect.poll(() => page.evaluate(() => performance.now())).toBeGreaterThanOrEqual(stopAt);
  };
}

for (const name of ['paced.pwv1', 'paced.mov']) {
  test(`${name} is paced by its rate, and loops`, async ({ player, page }) => {
    const runTo = await stoppedDisplay(page);
    await player.visit();
    await player.open(encoded(name, { size: '64x64', frames: 50, rate: 25 }));
    await player.goTo(0);
    for (const [stopAt, frame] of [
      [1010, 25],
      [2410, 10],
    ]) {
      await runTo(stopAt);
      await player.goTo(frame);
    }
    await expect(player.at('dropped')).toHaveText('0');
  });
}

test('a long file on a server keeps a rate above that of the display', async ({ player, page }) => {
  const runTo = await stoppedDisplay(page);
  changed('quick.pwv1', encoded('120.pwv1', { size: '64x64', frames: 1, rate: 120 }), (bytes) =>
    Buffer.concat([bytes, ...Array<Buffer>(700).fill(bytes.subarray(24))]),
  );
  await player.visit('plain', player.url('ranges', 'media/quick.pwv1'));
  await expect(player.at('name')).toHaveText('quick.pwv1');
  await player.goTo(0);
  await runTo(490);
  await player.goTo(60);
});

test('a browser that lacks WebCodecs and much memory still shows HDR codes', async ({
  player,
  page,
}) => {
  await page.addInitScript(() => {
    Reflect.deleteProperty(globalThis, 'VideoFrame');
    WebAssembly.Memory = class extends WebAssembly.Memory {
      constructor(limits: WebAssembly.MemoryDescriptor) {
        if (limits.maximum! > 5000) throw new RangeError('Out of memory');
        super(limits);
      }
    };
  });
  const path = footage(
    'hlg.mov',
    { format: 'yuv422p10le' },
    '-c:v',
    'prores_ks',
    '-color_trc',
    'arib-std-b67',
    '-color_primaries',
    'bt2020',
    '-colorspace',
    'bt2020nc',
  );
  await player.visit('plain');
  await player.open(path);
  await expect(player.at('color')).toContainText('HLG');
  await player.goTo(2, 'End');
  await player.expectNativeFrame(path, 2);
});

test('the keyboard and the scrubber work the transport', async ({ player, page }) => {
  const path = encoded('keys.mov', { size: '64x64', frames: 60, rate: 25 });
  // Listening takes effect a while later.
  const chooser = page.waitForEvent('filechooser');
  await player.visit();
  await player.at('open').focus();
  await player.open(path);
  await expect(player.at('scrubber')).toHaveAttribute('aria-valuetext', 'Playing');
  await page.keyboard.press('Space');
  await expect(player.at('play')).toHaveAccessibleName('Play');
  await player.goTo(0, 'Home', 'ArrowLeft');
  await player.goTo(26, 'l', '.');
  await expect(player.at('time')).toHaveText('0:01.04 / 0:02.40');
  await player.at('scrubber').fill('40');
  await player.goTo(39, 'ArrowLeft');
  await player.expectNativeFrame(path, 39);

  await player.at('loop').uncheck();
  await player.at('play').press('Space');
  await player.goTo(59);
  await expect(player.at('play')).toHaveAccessibleName('Play');
  await page.keyboard.press('o');
  expect((await chooser).isMultiple()).toBe(false);
});

test('pixel aspect shapes the picture, which fits a phone', async ({ player, page }) => {
  const source = footage(
    'narrow.mov',
    { size: '320x240', format: 'yuv422p10le' },
    '-c:v',
    'prores_ks',
    '-aspect',
    '8:3',
  );
  await page.setViewportSize({ width: 360, height: 740 });
  await player.visit();
  await player.open(transcoded(source, `${'long-name-'.repeat(12)}.mov`));
  const { width, height } = (await page.locator('canvas').boundingBox())!;
  expect(width / height).toBeCloseTo(8 / 3, 1);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test('the package works in a page without a bundler', async ({ player, page }) => {
  await page.goto(player.url('isolated', 'site/bench.html'));
  const result = await page.evaluate(
    async (url) => {
      const { Framekiln } = (await import(url)) as typeof import('framekiln');
      const kiln = await Framekiln.load({ threads: 2 });
      const stream = { codec: 'prores', width: 64, height: 32 } as const;
      const frame = kiln
        .createEncoder(stream)
        .encode(kiln.createPicture({ ...stream, format: 'rgba' }));
      return [kiln.threads, kiln.probe('prores', frame).width];
    },
    player.url('isolated', 'package/dist/index.js'),
  );
  expect(result).toEqual([2, 64]);
});

test('the benchmark gives figures for three sizes, and none for WebGPU without one', async ({
  player,
  page,
}) => {
  await page.goto(player.url('isolated', 'site/bench.html'));
  await player.at('run').click();
  await expect(player.at('status')).toContainText('Done', { timeout: 150_000 });
  await expect(page.locator('td.done')).toHaveText(
    Array<RegExp>(12).fill(/^[\d.]+ msp99 [\d.]+ ms\d+ frames$/),
  );
  await expect(page.locator('td.failed')).toHaveText(
    Array<string>(3).fill('No figureWebGPU is not available'),
  );
});
