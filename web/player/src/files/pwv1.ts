import { type Framekiln, pwv1HeaderSize } from 'framekiln';
import { Clip, CutOff, rateOf } from './clip.ts';
import type { Pieces } from './pieces.ts';
import { WalkedFrames } from './walked-frames.ts';

export async function openPwv1(kiln: Framekiln, pieces: Pieces): Promise<Clip> {
  const stream = kiln.readPwv1Header(await pieces.read(0, pwv1HeaderSize));
  const frames = new WalkedFrames(pieces, pwv1HeaderSize, rateOf(stream), async (offset, index) => {
    const field = await pieces.peek(offset, 4);
    if (field.byteLength === 0) return undefined;
    if (field.byteLength < 4) throw new CutOff(index);
    return { offset: offset + 4, size: field.getUint32(0, true) };
  });
  return new Clip({ name: pieces.source.name, stream }, frames);
}
