// What the canvas shows, with and without WebGPU.

import { expect } from '@playwright/test';
import { PNG } from 'pngjs';
import {
  changed,
  encoded,
  footage,
  isPresent,
  largestDifference,
  nativeDecode,
  transcoded,
  vector,
} from '../support/media.ts';
import { test } from '../support/player.ts';

const prores = ['-c:v', 'prores_ks'];
const matte = () => encoded('matte.mov', { format: 'yuva444p10le' });

const files: Record<string, () => string> = {
  'PyroWave 4:2:0': () => encoded('420.pwv1'),
  'PyroWave 4:4:4 of an odd size': () =>
    encoded('444.pwv1', { size: '333x201', format: 'yuv444p' }),
  'PyroWave at 10 bits and full range': () =>
    encoded('10.pwv1', { format: 'yuv420p10le' }, '--range', 'full'),
  'PyroWave at 1080p': () => encoded('1080.pwv1', { size: '1920x1080' }),
  'PyroWave from another encoder': () => vector('pyrowave/photo-160x96-ten-frames.pwv1'),
  'ProRes HQ': () => encoded('hq.mov', { format: 'yuv422p10le' }),
  'ProRes 4444 with alpha': matte,
  'ProRes whose movie says that it has no alpha': () =>
    changed('opaque.mov', matte(), (bytes) =>
      bytes.fill(24, bytes.lastIndexOf('ap4h') + 79, bytes.lastIndexOf('ap4h') + 80),
    ),
  'ProRes, interlaced': () =>
    footage(
      'fields.mov',
      { format: 'yuv422p10le', size: '320x192' },
      ...prores,
      '-flags',
      '+ildct',
    ),
  'ProRes with its matrix in the movie alone': () =>
    changed(
      'matrix.mov',
      footage(
        '709.mov',
        { format: 'yuv422p10le' },
        ...prores,
        '-colorspace',
        'bt709',
        '-color_trc',
        'bt709',
        '-color_primaries',
        'bt709',
      ),
      (bytes) => {
        for (let at = bytes.indexOf('icpf'); at >= 0; at = bytes.indexOf('icpf', at + 1))
          bytes.fill(2, at + 18, at + 21);
        return bytes;
      },
    ),
  "ProRes from Apple's encoder": () => vector('prores/matte-4444.mov'),
};

// One page takes them in turn, since a software GPU needs seconds to compile the kernels.
test('the canvas is within 1 code of the native decode', async ({ player }, { project }) => {
  await player.visit();
  for (const [name, make] of Object.entries(files)) {
    await test.step(name, async (step) => {
      const path = make();
      step.skip(!isPresent(path), 'the test vectors are absent');
      await player.open(path);
      await player.goTo(2, 'Home', 'ArrowRight', 'ArrowRight');
      await player.expectNativeFrame(path, 2);
      const isOnGpu = project.name === 'with WebGPU';
      await expect(player.at('decoder')).toContainText(isOnGpu ? 'WebGPU' : 'WebAssembly');
      await expect(player.at('decode-time')).toHaveText(/^\d+\.\d ms$/);
      await expect(player.at('notice')).toBeHidden();
    });
  }
});

test('the screen shows the canvas, over a checkerboard where it is clear', async ({ player }) => {
  await player.visit();
  const shown = async (path: string) => {
    await player.open(path);
    await player.goTo(0, 'Home');
    await player.page.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
      Object.assign(canvas.style, {
        position: 'absolute',
        inset: 0,
        width: `${canvas.width}px`,
        height: `${canvas.height}px`,
        margin: '32px',
      });
    });
    return PNG.sync.read(await player.page.locator('canvas').screenshot());
  };
  const opaque = encoded('420.pwv1');
  expect(
    largestDifference((await shown(opaque)).data, nativeDecode(opaque, 'rgba')),
  ).toBeLessThanOrEqual(1);
  const { data, width } = await shown(matte());
  expect([data[4 * 5 * width], data[4 * 15 * width]].toSorted((a, b) => a - b)).toEqual([
    0x8c, 0xbf,
  ]);
});

test('BT.2020 colours are converted for the display', async ({ player }) => {
  const labels = [
    '-color_primaries',
    'bt2020',
    '-color_trc',
    'iec61966-2-1',
    '-colorspace',
    'bt2020nc',
  ];
  const wide = footage('wide.mov', { format: 'yuv422p10le' }, ...prores, ...labels);
  const linear = (code: number) =>
    code <= 10.31 ? code / 3294.6 : ((code / 255 + 0.055) / 1.055) ** 2.4;
  const toCode = (light: number) =>
    light <= 0.0031308
      ? Math.max(light, 0) * 3294.6
      : 255 * (1.055 * Math.min(light, 1) ** (1 / 2.4) - 0.055);
  const toBt709 = [
    [1.6605, -0.5876, -0.0728],
    [-0.1246, 1.1329, -0.0083],
    [-0.0182, -0.1006, 1.1187],
  ];
  await player.visit();
  for (const path of [wide, transcoded(wide, 'wide.pwv1')]) {
    await player.open(path);
    await player.goTo(0, 'Home');
    const codes = nativeDecode(path, 'rgba');
    const expected = codes.map((code, i) =>
      i % 4 === 3
        ? code
        : Math.round(
            toCode(
              toBt709[i % 4].reduce(
                (sum, factor, c) => sum + factor * linear(codes[(i & ~3) + c]),
                0,
              ),
            ),
          ),
    );
    const meanError = (pixels: Uint8Array) =>
      pixels.reduce((sum, code, i) => sum + Math.abs(code - expected[i]), 0) / pixels.length;
    expect(meanError(codes)).toBeGreaterThan(3);
    expect(meanError(await player.pixels())).toBeLessThan(0.5);
  }
});

test('packets without loss give the same picture, and concealment a better one with loss', async ({
  player,
}) => {
  const still = encoded('still.pwv1', { size: '640x360', frames: 1 });
  const whole = nativeDecode(still, 'rgba');
  await player.visit();
  await player.open(still);
  await player.goTo(0, 'Home');
  await player.at('use-packets').check();
  await player.at('loss').fill('0');
  await expect(player.at('whole')).toHaveText('1');
  await player.expectNativeFrame(still, 0);

  await player.at('loss').fill('20');
  await player.at('share').fill('0');
  // A frame loses all of its packets but the first ten, if this is set.
  const errorAfterLoss = async () => {
    const losing = (isLosing: boolean) =>
      player.page.evaluate(
        (kept) => {
          let sent = 0;
          Math.random = () => (sent++ < kept ? 1 : 0);
        },
        isLosing ? 10 : 1e9,
      );
    await losing(false);
    await player.at('back').click();
    await player.goTo(0);
    await losing(true);
    await player.at('back').click();
    await player.goTo(0);
    await expect(player.at('partial')).not.toHaveText('0');
    return largestDifference(await player.pixels(), whole);
  };
  expect(await errorAfterLoss()).toBeGreaterThan(20);
  await player.at('conceal').check();
  expect(await errorAfterLoss()).toBeLessThanOrEqual(1);

  await player.at('share').fill('100');
  await expect(player.at('skipped')).toHaveText('1');
});
