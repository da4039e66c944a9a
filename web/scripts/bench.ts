// Times the package in Node on the first frame of each .icpf or .pwv1 file, in turns with one thread of
// TurboRes if --turbores names its module.

import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Framekiln, type Picture, type PixelFormat, pwv1HeaderSize, type Stream } from 'framekiln';

interface TurboRes {
  Decoder: {
    create(options: object): Promise<{
      decode(frame: Uint8Array, to: object): Promise<{ frameData: Uint8Array } | Error>;
    }>;
  };
  Frame: new () => object;
}

type Contenders = Map<string, () => unknown>;

const { values: options, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    threads: { type: 'string', default: '1' },
    format: { type: 'string' },
    encode: { type: 'boolean' },
    turbores: { type: 'string' },
  },
});
const kiln = await Framekiln.load({ threads: Number(options.threads) });

function firstFrame(file: Buffer): { stream: Stream; frame: Uint8Array } {
  if (file.toString('latin1', 0, 4) !== 'PWV1') {
    return { stream: kiln.probe('prores', file), frame: file.subarray(0, file.readUInt32BE()) };
  }
  const frame = file.subarray(pwv1HeaderSize + 4).subarray(0, file.readUInt32LE(pwv1HeaderSize));
  return { stream: kiln.readPwv1Header(file), frame };
}

function ownFormat({ chroma = '420', bitDepth = 8, alphaDepth }: Stream): PixelFormat {
  return `yuv${alphaDepth ? 'a' : ''}${chroma}p${bitDepth > 8 ? bitDepth : ''}` as PixelFormat;
}

async function turboResOn(path: string, frame: Uint8Array, ours: Picture): Promise<() => unknown> {
  const { Decoder, Frame } = (await import(pathToFileURL(resolve(path)).href)) as TurboRes;
  const decoder = await Decoder.create({
    proresFourCc: ours.format.includes('444') ? 'ap4h' : 'apch',
    useSharedMemory: true,
    concurrency: 0,
  });
  const target = new Frame();
  const decoded = await decoder.decode(frame, target);
  if (decoded instanceof Error) throw decoded;
  const firstRow = ({ buffer, byteOffset }: Uint8Array): Uint16Array =>
    new Uint16Array(buffer, byteOffset, ours.width);
  const theirs = firstRow(decoded.frameData);
  if (
    !options.format &&
    firstRow(ours.data).some((code, x) => Math.abs(code - (theirs[x] ?? 0)) > 4)
  ) {
    throw new Error('TurboRes gives another picture');
  }
  return () => decoder.decode(frame, target);
}

/** Milliseconds, sorted, after a round to warm up. */
async function race(contenders: Contenders): Promise<Map<string, number[]>> {
  const times = new Map([...contenders.keys()].map((name) => [name, [] as number[]]));
  for (let round = 0; round < 6; round++) {
    for (const [name, run] of contenders) {
      for (let i = 0; i < 20; i++) {
        const start = performance.now();
        await run();
        if (round > 0) times.get(name)?.push(performance.now() - start);
      }
    }
  }
  for (const list of times.values()) list.sort((a, b) => a - b);
  return times;
}

for (const file of files) {
  const { stream, frame } = firstFrame(readFileSync(file));
  const picture = kiln.createPicture({
    ...stream,
    format: (options.format as PixelFormat | undefined) ?? ownFormat(stream),
  });
  const decoder = kiln.createDecoder(stream);
  const decode = (): void => {
    decoder.decode(frame, picture);
  };
  decode();
  const contenders: Contenders = new Map([['decode', decode]]);
  if (options.turbores && stream.codec === 'prores') {
    contenders.set('TurboRes', await turboResOn(options.turbores, frame, picture));
  }
  const encoder = options.encode ? kiln.createEncoder(stream) : undefined;
  if (encoder) contenders.set('encode', () => encoder.encode(picture, { budget: frame.length }));

  const times = await race(contenders);
  const at = (name: string, share: number): number => {
    const list = times.get(name) ?? [];
    return list[Math.ceil(share * list.length) - 1] ?? NaN;
  };
  const columns = [...times.keys()].map(
    (name) => `${name} ${at(name, 0.5).toFixed(2)} (p99 ${at(name, 0.99).toFixed(2)})`,
  );
  if (times.has('TurboRes'))
    columns.push(`${(at('TurboRes', 0.5) / at('decode', 0.5)).toFixed(2)}x`);
  console.log(`${basename(file)}, ${frame.length} bytes, ms: ${columns.join(', ')}`);
  for (const resource of [decoder, encoder, picture]) resource?.close();
}
