import type { Color, Framekiln, Profile, Stream } from 'framekiln';
import {
  CustomSource,
  type EncodedPacket,
  EncodedPacketSink,
  Input,
  type InputVideoTrack,
  MP4,
  QTFF,
} from 'mediabunny';
import { openBareProres, probeProres } from './bare-prores.ts';
import { Clip, CutOff, type Frames } from './clip.ts';
import { lettersAt, type Pieces } from './pieces.ts';
import type { Extent } from './walked-frames.ts';

const profiles: Partial<Record<string, Profile>> = {
  apco: 'proxy',
  apcs: 'lt',
  apcn: 'standard',
  apch: 'hq',
  ap4h: '4444',
  ap4x: '4444xq',
};

// H.273's codes, by the names of WebCodecs.
type Codes = Partial<Record<string, number>>;
const primariesCodes: Codes = { bt709: 1, bt470bg: 5, smpte170m: 6, bt2020: 9, smpte432: 12 };
const transferCodes: Codes = {
  bt709: 1,
  smpte170m: 6,
  linear: 8,
  'iec61966-2-1': 13,
  pq: 16,
  hlg: 18,
};
const matrixCodes: Codes = { bt709: 1, bt470bg: 5, smpte170m: 6, 'bt2020-ncl': 9 };

const maxTopBoxes = 64;
const maxIndexBytes = 256 << 20;
/** A spoiled start need not lose the rest. */
const maxFramesToProbe = 8;

class MovieFrames implements Frames {
  readonly hasIndex = true;
  readonly #sink: EncodedPacketSink;
  readonly #duration: number | null;
  readonly #times: number[] = [];
  #last: EncodedPacket | null = null;

  constructor(track: InputVideoTrack, duration: number | null) {
    this.#sink = new EncodedPacketSink(track);
    this.#duration = duration;
  }

  get count(): number {
    return this.#times.length;
  }

  get share(): number | undefined {
    return this.#duration ? this.timeOf(this.count) / this.#duration : undefined;
  }

  async findNext(): Promise<boolean> {
    const options = { metadataOnly: true };
    const sink = this.#sink;
    // An edit list hides the frames before time 0.
    const packet = await (this.#last
      ? sink.getNextPacket(this.#last, options)
      : sink.getPacket(0, options).then((shown) => shown ?? sink.getFirstPacket(options)));
    if (!packet) {
      const timeLeft = (this.#duration ?? 0) - this.timeOf(this.count);
      if (timeLeft > (this.#last?.duration ?? 0) / 2) throw new CutOff(this.count);
      return false;
    }
    this.#times.push(packet.timestamp);
    this.#last = packet;
    return true;
  }

  timeOf(index: number): number {
    return this.#times[index] ?? (this.#last ? this.#last.timestamp + this.#last.duration : 0);
  }

  async read(index: number): Promise<Uint8Array> {
    const packet = await this.#sink.getPacket(this.timeOf(index));
    if (!packet) throw new CutOff(index);
    return packet.data;
  }
}

/** Undefined if the movie's index is missing, or only partly there. */
async function findIndex(pieces: Pieces): Promise<Extent | undefined> {
  for (let offset = 0, box = 0; box < maxTopBoxes; box++) {
    const header = await pieces.peek(offset, 16);
    if (header.byteLength < 16) break;
    const size = header.getUint32(0) === 1 ? Number(header.getBigUint64(8)) : header.getUint32(0);
    if (lettersAt(header, 4) === 'moov') {
      if (size > maxIndexBytes)
        throw new Error(`the movie's index is over the limit of ${maxIndexBytes >> 20} MiB`);
      return (await pieces.source.reaches(offset + size)) ? { offset, size } : undefined;
    }
    if (size < 8) break;
    offset += size;
  }
  return undefined;
}

/** Mediabunny does not give the depth of a sample description, where 24 means no alpha. */
async function isOpaque(pieces: Pieces, index: Extent, fourcc: string): Promise<boolean> {
  const bytes = await pieces.read(index.offset, index.size);
  const entry = new TextDecoder('latin1')
    .decode(bytes)
    .search(new RegExp(`(?<=stsd.{12})${fourcc}`, 's'));
  return entry >= 0 && bytes[entry + 78] === 0 && bytes[entry + 79] === 24;
}

async function colorOf(track: InputVideoTrack, inFrames: Color = {}): Promise<Color> {
  const { primaries, transfer, matrix, fullRange } = await track.getColorSpace();
  return {
    primaries: primariesCodes[primaries ?? ''] ?? inFrames.primaries,
    transfer: transferCodes[transfer ?? ''] ?? inFrames.transfer,
    matrix: matrixCodes[matrix ?? ''] ?? inFrames.matrix,
    range: fullRange ? 'full' : undefined,
  };
}

async function probeFirstFrames(kiln: Framekiln, frames: Frames): Promise<Stream> {
  while (frames.count < maxFramesToProbe && (await frames.findNext())) {
    const stream = probeProres(kiln, await frames.read(frames.count - 1));
    if (stream) return stream;
  }
  if (frames.count === 0) throw new Error('the movie holds no frames');
  return kiln.probe('prores', await frames.read(0));
}

async function recover(kiln: Framekiln, pieces: Pieces): Promise<Clip> {
  const warning = 'the movie is cut off before the end of its index';
  const clip = await openBareProres(kiln, pieces);
  if (!clip) throw new Error(`${warning}, and holds no ProRes frame`);
  clip.info.warning = `${warning}, so its rate and colours are those that its frames state`;
  return clip;
}

export async function openMovie(kiln: Framekiln, pieces: Pieces): Promise<Clip> {
  const index = await findIndex(pieces);
  if (!index) return recover(kiln, pieces);

  const { source } = pieces;
  if (source.size === undefined) await source.reaches(Infinity);
  const input = new Input({
    formats: [QTFF, MP4],
    source: new CustomSource({
      getSize: () => source.size ?? 0,
      read: (start, end) => pieces.read(start, end - start),
    }),
  });
  const track = await input.getPrimaryVideoTrack();
  if (!track) throw new Error('the movie has no video');
  const fourcc = String(await track.getInternalCodecId());
  const profile = profiles[fourcc];
  if (!profile)
    throw new Error(`the movie's video is ${(await track.getCodec()) ?? fourcc}, not ProRes`);

  const frames = new MovieFrames(track, await track.getDurationFromMetadata());
  const probed = await probeFirstFrames(kiln, frames);
  const aspect = await track.getPixelAspectRatio();
  const resolution = await track.getTimeResolution();
  const frameTicks = Math.round((frames.timeOf(1) - frames.timeOf(0)) * resolution);
  const stream: Stream = {
    ...probed,
    profile,
    color: await colorOf(track, probed.color),
    rate: frameTicks > 0 ? { numerator: resolution, denominator: frameTicks } : probed.rate,
    aspect:
      aspect.num === aspect.den ? undefined : { numerator: aspect.num, denominator: aspect.den },
    isOpaque: probed.alphaDepth !== undefined && (await isOpaque(pieces, index, fourcc)),
  };
  const { title } = await input.getMetadataTags();
  const turn = { rotation: await track.getRotation(), isMirrored: await track.getFlip() };
  return new Clip({ name: source.name, stream, title, ...turn }, frames);
}
