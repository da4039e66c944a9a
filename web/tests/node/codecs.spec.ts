import { readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { Framekiln, type PixelFormat, type Profile, type Stream } from 'framekiln';
import {
  encoded,
  footage,
  isPresent,
  largestDifference,
  nativeDecode,
  pwv1Frames,
  transcoded,
  vector,
} from '../support/media.ts';

const libraries = [await Framekiln.load({ threads: 1 }), await Framekiln.load({ threads: 3 })];
const [kiln] = libraries;

const ffmpegName = (format: string) =>
  /(1\d|48|64)$/.test(format) && !/^(nv|v2)/.test(format) ? `${format}le` : format;
const firstFrame = (path: string) =>
  path.endsWith('.pwv1') ? pwv1Frames(readFileSync(path))[0] : readFileSync(path);
const streamOf = (path: string) =>
  path.endsWith('.pwv1')
    ? kiln.readPwv1Header(readFileSync(path))
    : kiln.probe('prores', readFileSync(path));

const jobs: [extension: string, PixelFormat, size: string, budget?: number, Profile?][] = [
  ['pwv1', 'yuv420p', '1280x720', 150_000],
  ['pwv1', 'yuv420p10', '322x182', 4000],
  ['pwv1', 'yuv444p16', '333x201', 900_000],
  ['pwv1', 'rgba', '322x182', 30_000],
  ['icpf', 'yuv422p10', '1280x720', undefined, 'hq'],
  ['icpf', 'yuv420p', '322x182', undefined, 'proxy'],
  ['icpf', 'yuva444p12', '333x201', undefined, '4444xq'],
  ['icpf', 'rgb48', '322x182', 20_000, '4444'],
];

for (const [extension, format, size, budget, profile] of jobs) {
  for (const effort of ['default', 'best'] as const) {
    test(`${format} to ${profile ?? extension} at ${effort} effort gives the native bytes`, () => {
      const name = `${format}-${size}`;
      const source = { size, format: ffmpegName(format), frames: 1 };
      const options = [
        ...(budget ? ['--bytes-per-frame', String(budget)] : []),
        // The tool would take a small picture for BT.601, and convert it for PyroWave.
        ...(profile ? ['--profile', profile] : ['--matrix', 'bt709']),
      ];
      const path = transcoded(
        footage(`${name}.nut`, source, '-c:v', 'rawvideo'),
        `${name}-${effort}.${extension}`,
        '--effort',
        effort,
        ...options,
      );
      const stream: Stream = { ...streamOf(path), profile };
      for (const library of libraries) {
        const picture = library.createPicture({ ...stream, format, color: {} });
        picture.data.set(readFileSync(footage(`${name}.raw`, source, '-f', 'rawvideo')));
        const frame = library.createEncoder(stream, { effort }).encode(picture, { budget });
        expect(firstFrame(path).equals(frame)).toBe(true);
        library.verify(stream, frame);
      }
    });
  }
}

const files: Record<string, () => string> = {
  PyroWave: () => encoded('a.pwv1', { size: '640x362', format: 'yuv420p16le', frames: 1 }),
  'ProRes HQ': () => encoded('a.icpf', { size: '642x362', frames: 1 }),
  'ProRes with alpha': () => encoded('alpha.icpf', { format: 'yuva444p10le', frames: 1 }),
  "a camera's ProRes": () => vector('prores/camera-hlg-hq.icpf'),
};
const formats: PixelFormat[] = [
  'yuv420p',
  'yuv422p10',
  'yuva444p12',
  'nv12',
  'p010',
  'uyvy422',
  'rgb24',
  'bgra',
];

for (const [name, make] of Object.entries(files)) {
  test(`${name} decodes within 1 code of the native decode in each format`, () => {
    const path = make();
    test.skip(!isPresent(path), 'the test vectors are absent');
    const stream = streamOf(path);
    for (const [index, format] of formats.entries()) {
      const library = libraries[index % 2];
      const picture = library.createPicture({ ...stream, format });
      library.createDecoder(stream).decode(firstFrame(path), picture);
      const codes = (bytes: Uint8Array) =>
        ffmpegName(format) === format
          ? bytes
          : new Uint16Array(new Uint8Array(bytes).buffer).map(
              (word) => word >> (format === 'p010' ? 6 : 0),
            );
      expect(
        largestDifference(codes(picture.data), codes(nativeDecode(path, ffmpegName(format)))),
        format,
      ).toBeLessThanOrEqual(1);
      picture.close();
    }
  });
}

test('a frame comes back whole from shuffled packets, and in part from most of them', () => {
  const path = files.PyroWave();
  const [stream, frame] = [streamOf(path), firstFrame(path)];
  const { packets, criticalCount } = kiln.createPacketiser(stream, 1200).split(frame);
  expect(criticalCount).toBeGreaterThan(0);
  const assembler = kiln.createAssembler(stream);
  for (const packet of packets.slice(0, -1).toReversed()) assembler.push(packet, 7);
  expect(assembler.take(1)).toBeUndefined();
  expect(assembler.report()).toMatchObject({
    readiness: 'partial',
    frameNumber: 7,
    hasCriticalPackets: true,
  });
  assembler.push(packets.at(-1)!.buffer, 7);
  const received = assembler.take()!;
  expect(received.readiness).toBe('whole');

  const decoder = kiln.createDecoder(stream);
  const [sent, got] = [frame, received.frame].map((bytes) => {
    const picture = kiln.createPicture({ ...stream, format: 'yuv420p' });
    decoder.decode(bytes, picture);
    return picture.data;
  });
  expect(largestDifference(sent, got)).toBe(0);
  expect(readFileSync(path).subarray(0, 24).equals(kiln.writePwv1Header(stream))).toBe(true);
});
