// Where files come from, and what is wrong with them.

import { closeSync, openSync, readFileSync, truncateSync, writeSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from '@playwright/test';
import { changed, encoded, folder, footage, pwv1Frames } from '../support/media.ts';
import { test } from '../support/player.ts';

const long = { size: '640x360', frames: 20 };
const longPwv1 = () => encoded('long.pwv1', long, '--bytes-per-frame', '150k');
const longMovie = () => encoded('long.mov', long);

const both = [longPwv1, longMovie];
const servers = {
  ranges: both,
  whole: both,
  chunked: both,
  'ranges-cors': both,
  'ranges-cors-no-head': [longMovie],
  'ranges-gzip': [longMovie],
};

for (const [manner, files] of Object.entries(servers)) {
  for (const make of files) {
    test(`${make.name} plays from a server that sends ${manner}`, async ({ player }) => {
      const path = make();
      const url = player.url(manner, `media/${basename(path)}`);
      await player.visit(
        'isolated',
        manner.includes('cors') ? url.replace('localhost', '127.0.0.1') : url,
      );
      await expect(player.at('play')).toHaveAccessibleName('Pause');
      await player.goTo(19, 'End');
      await expect(player.at('frame')).toHaveText('Frame 20 of 20');
      await player.expectNativeFrame(path, 19);
      await expect(player.at('notice')).toBeHidden();
    });
  }
}

test('a dropped file plays, and its name and title stay text', async ({ player, page }) => {
  const markup = '<img src=x onerror=alert(1)> é';
  const path = footage(
    'titled.mov',
    { format: 'yuv422p10le' },
    '-c:v',
    'prores_ks',
    '-metadata',
    `title=${markup}`,
  );
  await player.visit();
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
      return transfer;
    },
    [`${markup}.MOV`, readFileSync(path, 'base64')],
  );
  await page.dispatchEvent('body', 'drop', { dataTransfer });
  await expect(player.at('name')).toHaveText(`${markup}.MOV`);
  await expect(player.at('title')).toHaveText(markup);
  await expect(player.at('play')).toHaveAccessibleName('Pause');
  await expect(page.locator('main img')).toHaveCount(0);
});

test('a file of over 4 GiB opens at once, and its last frame is found', async ({ player }) => {
  const source = encoded('420.pwv1');
  const [first, , last] = pwv1Frames(readFileSync(source));
  const path = join(folder, 'huge.pwv1');
  const file = openSync(path, 'w');
  writeSync(file, readFileSync(source), 0, 28 + first.length);
  const sizeField = (size: number) => new Uint8Array(Uint32Array.of(size).buffer);
  let end = 28 + first.length;
  for (let i = 0; i < 10; i++, end += 4 + 500e6) writeSync(file, sizeField(500e6), 0, 4, end);
  writeSync(file, Buffer.concat([sizeField(last.length), last]), 0, 4 + last.length, end);
  closeSync(file);
  await player.page.addInitScript(() => {
    // Playing on would show the frames of zeros between.
    Object.assign(globalThis, {
      requestAnimationFrame: (call: (time: number) => void) => setTimeout(call, 10, 0),
    });
  });
  await player.visit();
  await player.open(path);
  await player.goTo(11, 'End');
  await player.expectNativeFrame(source, 2);
});

const fastStart = () =>
  footage(
    'fast.mov',
    { ...long, format: 'yuv422p10le' },
    '-c:v',
    'prores_ks',
    '-movflags',
    'faststart',
  );
const fragmented = () =>
  footage(
    'fragments.mov',
    { ...long, format: 'yuv422p10le' },
    '-c:v',
    'prores_ks',
    '-movflags',
    'empty_moov',
    '-frag_duration',
    '200000',
  );
const withSound = () =>
  footage(
    'sound.mov',
    { ...long, format: 'yuv422p10le' },
    '-filter_complex',
    'sine=d=1[a]',
    '-map',
    '0',
    '-map',
    '[a]',
    '-c:v',
    'prores_ks',
    '-c:a',
    'pcm_s16le',
  );

function startOfFrame(bytes: Buffer, frame: number) {
  if (bytes.toString('latin1', 0, 4) === 'PWV1')
    return pwv1Frames(bytes)[frame].byteOffset - bytes.byteOffset;
  let at = -1;
  for (let i = 0; i <= frame; i++) at = bytes.indexOf('icpf', at + 1);
  return at;
}

test('a file that is cut off plays its whole frames', async ({ player }) => {
  await player.visit();
  for (const make of [longPwv1, fastStart, fragmented, withSound]) {
    await test.step(make.name, async () => {
      const path = changed(`cut-${basename(make())}`, make(), (bytes) =>
        bytes.subarray(0, startOfFrame(bytes, 12) + 500),
      );
      await player.open(path);
      await expect(player.at('notice')).toContainText('cut off in frame 13');
      await player.goTo(11, 'End');
      await expect(player.at('frame')).toHaveText('Frame 12 of 12');
      await player.expectNativeFrame(make(), 11);
    });
  }
});

test('bad files get a message that names the cause, and the page goes on', async ({ player }) => {
  const good = encoded('420.pwv1');
  const header = (bytes: Buffer) => bytes.subarray(0, 24);
  const greedyMovie = changed('greedy.mov', fastStart(), (bytes) => {
    bytes.writeUInt32BE(600e6, bytes.indexOf('stsz') + 16);
    return bytes;
  });
  truncateSync(greedyMovie, 700e6);
  const bad: [string, string][] = [
    [changed('empty.mov', good, () => new Uint8Array()), 'the file is empty'],
    [
      changed('notes.pwv1', good, () => Buffer.from('<b>not a video</b>')),
      'neither a PyroWave file',
    ],
    [changed('stub.pwv1', good, (bytes) => bytes.subarray(0, 10)), 'cut off after 10 of 24 bytes'],
    [changed('header.pwv1', good, header), 'holds no frames'],
    [
      changed('zeros.pwv1', good, (bytes) => Buffer.concat([header(bytes), Buffer.alloc(1e6)])),
      'claims 0 bytes',
    ],
    [changed('greedy.pwv1', good, (bytes) => bytes.fill(255, 24, 28)), 'over the limit of 512 MiB'],
    [
      changed('vast.pwv1', good, (bytes) => bytes.fill(255, 4, 7).fill(15, 7, 8)),
      '16384x16384 picture is over the limit',
    ],
    [footage('other.mov', {}, '-c:v', 'mpeg4'), 'not ProRes'],
    [changed('start.mov', longMovie(), (bytes) => bytes.subarray(0, 30)), 'holds no ProRes frame'],
    [greedyMovie, 'over the limit of 512 MiB'],
  ];
  await player.visit();
  await player.open(good);
  for (const [path, cause] of bad) {
    await player.choose(path);
    await expect(player.at('notice')).toContainText(`${basename(path)}: `);
    await expect(player.at('notice')).toContainText(cause);
  }
  await player.goTo(2, 'End');
  await player.expectNativeFrame(good, 2);
});

test('a frame that cannot be decoded is covered, and the next is shown', async ({ player }) => {
  const path = changed('spoiled.mov', longMovie(), (bytes) =>
    bytes.fill(0, startOfFrame(bytes, 0), startOfFrame(bytes, 0) + 4),
  );
  await player.visit();
  await player.open(path);
  await player.goTo(0, 'Home');
  await expect(player.at('cover')).toHaveText('Frame 1 cannot be shown');
  await player.goTo(1, 'ArrowRight');
  await expect(player.at('cover')).toBeHidden();
  await player.expectNativeFrame(longMovie(), 1);
});

test('a movie whose index is spoiled plays its frames', async ({ player }) => {
  const path = changed('tables.mov', longMovie(), (bytes) => {
    bytes.writeUInt32BE(0xffffffff, bytes.lastIndexOf('stsz') + 12);
    return bytes;
  });
  await player.visit();
  await player.open(path);
  await expect(player.at('notice')).toContainText('an index that cannot be read');
  await player.goTo(19, 'End');
  await player.expectNativeFrame(longMovie(), 19);
});

test('bad frames that play get one notice, which stays dismissed', async ({ player, page }) => {
  const source = encoded('small.mov', { size: '64x64', frames: 20 });
  const path = changed('rotten.mov', source, (bytes) =>
    bytes.fill(0, startOfFrame(bytes, 1), startOfFrame(bytes, 19) + 4),
  );
  await player.visit();
  await player.open(path);
  await player.at('loop').uncheck();
  await player.at('dismiss').click();
  await player.goTo(0, 'Home');
  await page.keyboard.press('Space');
  await player.goTo(19);
  await expect(player.at('notice')).toBeHidden();
  await player.goTo(18, 'ArrowLeft');
  await expect(player.at('notice')).toContainText('frame 19: ');
});

test('a download that stalls or breaks leaves its first frames within reach', async ({
  player,
  page,
}) => {
  const path = fastStart();
  await player.visit('isolated', player.url('stalls', 'media/fast.mov'));
  await expect(player.at('frame')).toContainText('of 20');
  await page.keyboard.press('End');
  await player.goTo(1, 'Home', 'ArrowRight');
  await player.expectNativeFrame(path, 1);

  player.server.closeAllConnections();
  await page.keyboard.press('End');
  await expect(player.at('notice')).toContainText('cut off');
  await player.goTo(1, 'Home', 'ArrowRight');
  await player.expectNativeFrame(path, 1);
});

test('an address that fails gets a message, and a file can be chosen', async ({ player }) => {
  await player.visit('isolated', 'javascript:alert(1)');
  await expect(player.at('notice')).toContainText('not http or https');
  await player.visit('isolated', player.url('ranges', 'media/absent%20clip.mov'));
  await expect(player.at('notice')).toContainText('absent clip.mov: the server answered 404');
  const path = longMovie();
  await player.visit('isolated', player.url('breaks', 'media/long.mov'));
  await expect(player.at('notice')).toContainText('the connection broke');
  await player.open(path);
  await expect(player.at('notice')).toBeHidden();
});
