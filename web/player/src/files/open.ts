import type { Framekiln } from 'framekiln';
import { isProresFrame, openBareProres } from './bare-prores.ts';
import type { Clip } from './clip.ts';
import { lettersAt, Pieces } from './pieces.ts';
import { openPwv1 } from './pwv1.ts';
import type { Source } from './source.ts';

const firstBoxes = ['ftyp', 'moov', 'mdat', 'wide', 'free', 'skip'];
/** Counting a remote file's frames may take a request for each. */
const mostFramesToCountRemotely = 600;

async function openByContent(kiln: Framekiln, pieces: Pieces): Promise<Clip | undefined> {
  const start = await pieces.peek(0, 8);
  if (start.byteLength === 0) throw new Error('the file is empty');
  if (lettersAt(start, 0) === 'PWV1') return openPwv1(kiln, pieces);
  if (isProresFrame(start)) return openBareProres(kiln, pieces);
  if (firstBoxes.includes(lettersAt(start, 4)))
    return (await import('./movie.ts')).openMovie(kiln, pieces);
  return undefined;
}

/** The clip has at least one frame. The rest are counted meanwhile, until `signal` aborts. */
export async function openClip(
  kiln: Framekiln,
  source: Source,
  signal: AbortSignal,
): Promise<Clip> {
  const clip = await openByContent(kiln, new Pieces(source));
  if (!clip) throw new Error('this is neither a PyroWave file (.pwv1) nor a ProRes movie (.mov)');
  if (!(await clip.has(0)))
    throw clip.fault instanceof Error ? clip.fault : new Error('the file holds no frames');
  const isQuickToCount = (): boolean =>
    !source.isRemote || clip.frames.hasIndex || clip.length <= mostFramesToCountRemotely;
  void clip.has(Infinity, () => !signal.aborted && isQuickToCount());
  return clip;
}
