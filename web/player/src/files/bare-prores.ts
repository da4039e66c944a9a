// ProRes frames state their own size, so they can be found without a container's index: back to
// back, or between the sound of a movie that lost its end.

import type { Framekiln, Stream } from 'framekiln';
import { Clip, rateOf } from './clip.ts';
import { lettersAt, type Pieces } from './pieces.ts';
import { type Extent, WalkedFrames } from './walked-frames.ts';

const headerBytes = 256;
const stepBytes = 1 << 20;
const maxGapBytes = 64 << 20;

export function isProresFrame(view: DataView, offset = 0): boolean {
  return lettersAt(view, offset + 4) === 'icpf';
}

export function probeProres(kiln: Framekiln, frame: ArrayBufferView): Stream | undefined {
  try {
    return kiln.probe('prores', frame);
  } catch {
    return undefined;
  }
}

async function findFrame(
  kiln: Framekiln,
  pieces: Pieces,
  start: number,
): Promise<Extent | undefined> {
  const next = await pieces.peek(start, 8);
  if (isProresFrame(next)) return { offset: start, size: next.getUint32(0) };
  for (let offset = start; offset < start + maxGapBytes; offset += stepBytes) {
    const bytes = await pieces.read(offset, stepBytes + headerBytes);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const letterI = 0x69;
    for (let at = bytes.indexOf(letterI, 4); at >= 0; at = bytes.indexOf(letterI, at + 1)) {
      if (
        isProresFrame(view, at - 4) &&
        probeProres(kiln, bytes.subarray(at - 4, at + headerBytes))
      ) {
        return { offset: offset + at - 4, size: view.getUint32(at - 4) };
      }
    }
    if (bytes.length <= stepBytes) break;
  }
  return undefined;
}

/** Undefined if there is no frame near the start. */
export async function openBareProres(kiln: Framekiln, pieces: Pieces): Promise<Clip | undefined> {
  const first = await findFrame(kiln, pieces, 0);
  if (!first) return undefined;
  const stream = kiln.probe('prores', await pieces.read(first.offset, headerBytes));
  const frames = new WalkedFrames(pieces, first.offset, rateOf(stream), (offset) =>
    findFrame(kiln, pieces, offset),
  );
  return new Clip({ name: pieces.source.name, stream }, frames);
}
