import type { Framekiln, Stream } from 'framekiln';
import { Clip, rateOf } from '../files/clip.ts';
import { Scene } from '../scene.ts';

const frameCount = 120;
const budget = 100_000;
const stream: Stream = {
  codec: 'pyrowave',
  width: 1280,
  height: 720,
  chroma: '420',
  bitDepth: 8,
  rate: { numerator: 30, denominator: 1 },
};

/** Each frame is drawn and encoded when it is first shown. */
export function demoClip(kiln: Framekiln, signal: AbortSignal): Clip {
  const scene = new Scene(stream.width, stream.height);
  const picture = kiln.createPicture({
    format: 'rgba',
    width: stream.width,
    height: stream.height,
  });
  const encoder = kiln.createEncoder(stream);
  signal.addEventListener('abort', () => {
    encoder.close();
    picture.close();
  });
  const encoded: Uint8Array[] = [];
  const encode = (index: number): Uint8Array => {
    picture.data.set(scene.draw(index / frameCount));
    return encoder.encode(picture, { budget, sequence: index });
  };
  const { color } = kiln.probe('pyrowave', (encoded[0] = encode(0)));
  const clip = new Clip(
    { name: 'Demo scene', title: 'Drawn and encoded by this page', stream: { ...stream, color } },
    {
      hasIndex: true,
      count: frameCount,
      share: 1,
      findNext: () => Promise.resolve(false),
      timeOf: (index) => index / rateOf(stream),
      read: (index) => Promise.resolve((encoded[index] ??= encode(index))),
    },
  );
  clip.isComplete = true;
  return clip;
}
