import { expect, test } from '@playwright/test';
import { Framekiln, FramekilnError, type Stream } from 'framekiln';

const kiln = await Framekiln.load({ threads: 2 });
const stream: Stream = { codec: 'prores', width: 256, height: 64 };

function errorOf(call: () => unknown) {
  try {
    call();
  } catch (error) {
    expect(error).toBeInstanceOf(FramekilnError);
    return `${(error as FramekilnError).code}: ${(error as Error).message}`;
  }
  return 'no error';
}

function greyFrame() {
  const picture = kiln.createPicture({ ...stream, format: 'yuv422p' });
  picture.data.fill(100);
  return Buffer.from(kiln.createEncoder(stream).encode(picture));
}

test('wrong arguments are refused by name', () => {
  const encoder = kiln.createEncoder(stream);
  const picture = kiln.createPicture({ ...stream, format: 'rgba' });
  const wrong = (value: unknown) => value as never;
  const calls: [() => unknown, string][] = [
    [() => kiln.createDecoder({ ...stream, width: 1.5 }), 'width is 1.5'],
    [() => kiln.createDecoder({ ...stream, height: wrong('64') }), 'height is "64"'],
    [
      () => kiln.createDecoder({ ...stream, codec: wrong('h264') }),
      'codec is "h264", not one of pyrowave prores',
    ],
    [() => kiln.createPicture({ ...stream, format: wrong('I420') }), 'format is "I420"'],
    [() => kiln.probe('prores', wrong('icpf')), 'frame is not an ArrayBuffer'],
    [() => encoder.encode(wrong(new Uint8Array(9))), 'not made by createPicture'],
    [() => encoder.encode(picture, { budget: -1 }), 'budget is -1'],
    [() => encoder.encode(picture, { budget: NaN }), 'budget is NaN'],
    [() => encoder.encode(picture, { budget: 0 }), "below this stream's smallest frame"],
    [
      () => encoder.encode(kiln.createPicture({ format: 'rgba', width: 2, height: 2 })),
      'the picture is 2x2',
    ],
  ];
  for (const [call, cause] of calls)
    expect(errorOf(call)).toMatch(new RegExp(`^invalid-argument: .*${cause}`));
});

test('a damaged frame throws, and leaves a whole picture', () => {
  const frame = greyFrame();
  const picture = kiln.createPicture({ ...stream, format: 'yuv422p' });
  const decoder = kiln.createDecoder(stream);
  expect(
    errorOf(() => {
      decoder.decode(frame.subarray(0, 20), picture);
    }),
  ).toMatch(/^corrupt: /);
  expect(
    errorOf(() => {
      decoder.decode(frame.fill(0, frame.length - 20), picture);
    }),
  ).toMatch(/^damaged: .*slice/);
  expect(new Set(picture.data)).toEqual(new Set([100]));
});

test('ProRes decodes at a quarter of its size, and converts', () => {
  const small = kiln.createPicture({ format: 'yuv422p', width: 64, height: 16 });
  kiln.createDecoder(stream).decode(greyFrame(), small);
  const deep = kiln.createPicture({ format: 'yuv444p10', width: 64, height: 16 });
  kiln.convert(small, deep);
  expect(deep.planes.map(({ data, stride }) => [data.length, stride])).toEqual(
    Array(3).fill([2048, 128]),
  );
  expect(new Set(new Uint16Array(deep.data.slice().buffer))).toEqual(new Set([400]));
});

test("a picture's views outlast the growth of memory", () => {
  const picture = kiln.createPicture({ ...stream, format: 'rgba' });
  const { data } = picture;
  kiln.createPicture({ format: 'rgba64', width: 4096, height: 4096 }).close();
  data.fill(7);
  expect(picture.data.every((code) => code === 7)).toBe(true);
});

test('limits and exhausted memory are errors that the library survives', async () => {
  const small = await Framekiln.load({ threads: 1, maxMemory: 32 << 20, maxPixels: 4096 * 4096 });
  expect(errorOf(() => small.createDecoder({ ...stream, width: 8192, height: 4096 }))).toMatch(
    /^over-limit: .*16777216 pixels/,
  );
  expect(errorOf(() => small.createEncoder({ ...stream, width: 4096, height: 4096 }))).toMatch(
    /^out-of-memory/,
  );
  expect(errorOf(() => small.createPicture({ format: 'rgba', width: 4096, height: 4096 }))).toMatch(
    /^out-of-memory/,
  );
  expect(
    errorOf(() => small.createPicture({ format: 'rgba64', width: 32768, height: 16385 })),
  ).toMatch(/^over-limit/);
  // Closing gives memory back, or these would exhaust it.
  for (let i = 0; i < 50; i++) {
    const wide = { ...stream, width: 1920, height: 1080 };
    const made = [
      small.createPicture({ ...wide, format: 'rgba' }),
      small.createEncoder(wide),
      small.createDecoder(wide),
    ];
    for (const resource of made) resource.close();
  }
});

test('what is closed refuses work, and may be closed again', async () => {
  const own = await Framekiln.load({ threads: 2 });
  const [picture, other] = [1, 2].map(() => own.createPicture({ ...stream, format: 'rgba' }));
  const encoder = own.createEncoder(stream);
  picture.close();
  picture.close();
  expect(errorOf(() => encoder.encode(picture))).toContain('this object is closed');
  expect(errorOf(() => picture.data)).toContain('this object is closed');
  expect(errorOf(() => kiln.createEncoder(stream).encode(other))).toContain('of this library');
  own.close();
  expect(errorOf(() => encoder.encode(other))).toContain('the library is closed');
  encoder.close();
  const canvas = { width: 1, height: 1, getContext: () => null };
  await expect(
    own.createRenderer(canvas, { ...stream, codec: 'pyrowave' }, { backend: 'webgpu' }),
  ).rejects.toThrow('the library is closed');
});
