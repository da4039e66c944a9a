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
import { checkFrameSize, Clip, CutOff, type Frames } from './clip.ts';
import { lettersAt, type Pieces } from './pieces.ts';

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

const maxBoxesBeforeIndex = 64;
const maxIndexBytes = 256 << 20;
/** A spoiled start need not lose the rest. */
const maxFramesToProbe = 8;

/** The top level's boxes. The last may run past the end of the file. */
async function* boxesOf(
  pieces: Pieces,
): AsyncGenerator<{ type: string; start: number; end: number }> {
  for (let start = 0; ;) {
    const header = await pieces.peek(start, 16);
    if (header.byteLength < 8) return;
    const isLarge = header.getUint32(0) === 1 && header.byteLength === 16;
    const size = isLarge ? Number(header.getBigUint64(8)) : header.getUint32(0);
    yield { type: lettersAt(header, 4), start, end: start + size };
    if (size < 8) return;
    start += size;
  }
}

class MovieFrames implements Frames {
  readonly hasIndex: boolean;
  readonly #pieces: Pieces;
  readonly #sink: EncodedPacketSink;
  readonly #duration: number | null;
  readonly #times: number[] = [];
  #last: EncodedPacket | null = null;

  /** A movie in fragments states no duration. */
  constructor(pieces: Pieces, track: InputVideoTrack, duration: number | null) {
    this.hasIndex = duration !== null;
    this.#pieces = pieces;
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
      if (await this.#endsEarly()) throw new CutOff(this.count);
      return false;
    }
    checkFrameSize(this.count, packet.byteLength);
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

  async #endsEarly(): Promise<boolean> {
    if (this.#duration !== null)
      return this.#duration - this.timeOf(this.count) > (this.#last?.duration ?? 0) / 2;
    for await (const { type, end } of boxesOf(this.#pieces)) {
      if (!(await this.#pieces.source.reaches(end))) return type === 'moof' || type === 'mdat';
    }
    return false;
  }
}

/** Undefined if the movie's index is missing, or only partly there. */
async function readIndex(pieces: Pieces): Promise<Uint8Array | undefined> {
  let boxes = 0;
  for await (const { type, start, end } of boxesOf(pieces)) {
    if (++boxes > maxBoxesBeforeIndex) break;
    if (type !== 'moov') continue;
    if (end - start > maxIndexBytes)
      throw new Error(`the movie's index is over the limit of ${maxIndexBytes >> 20} MiB`);
    return (await pieces.source.reaches(end)) ? pieces.read(start, end - start) : undefined;
  }
  return undefined;
}

/** Mediabunny does not give the depth of a sample description, where 24 means no alpha. */
function isOpaque(index: Uint8Array, fourcc: string): boolean {
  const entry = new TextDecoder('latin1')
    .decode(index)
    .search(new RegExp(`(?<=stsd.{12})${fourcc}`, 's'));
  return entry >= 0 && index[entry + 78] === 0 && index[entry + 79] === 24;
}

/** What the container alone says. Decoders add what the frames say. */
async function colorOf(track: InputVideoTrack): Promise<Color> {
  const { primaries, transfer, matrix, fullRange } = await track.getColorSpace();
  return {
    primaries: primariesCodes[primaries ?? ''],
    transfer: transferCodes[transfer ?? ''],
    matrix: matrixCodes[matrix ?? ''],
    range: fullRange ? 'full' : undefined,
  };
}

async function firstGoodFrame(kiln: Framekiln, frames: Frames): Promise<Uint8Array> {
  while (frames.count < maxFramesToProbe && (await frames.findNext())) {
    const frame = await frames.read(frames.count - 1);
    if (probeProres(kiln, frame)) return frame;
  }
  if (frames.count === 0) throw new Error('the movie holds no frames');
  return frames.read(0);
}

function shownColor(kiln: Framekiln, stream: Stream, frame: Uint8Array): Color {
  const decoder = kiln.createDecoder(stream);
  try {
    return decoder.describe(frame).color;
  } finally {
    decoder.close();
  }
}

async function recover(kiln: Framekiln, pieces: Pieces, fault: string): Promise<Clip> {
  const clip = await openBareProres(kiln, pieces);
  if (!clip) throw new Error(`${fault}, and holds no ProRes frame`);
  clip.info.warning = `${fault}, so its rate and colours are those that its frames state`;
  return clip;
}

function inputOf(pieces: Pieces): Input {
  async function read(start: number, end: number): Promise<Uint8Array> {
    const bytes = await pieces.read(start, end - start);
    if (bytes.length < end - start) throw new Error('the download was cut off');
    return bytes;
  }
  const getSize = (): number => pieces.source.size ?? 0;
  return new Input({ formats: [QTFF, MP4], source: new CustomSource({ getSize, read }) });
}

export async function openMovie(kiln: Framekiln, pieces: Pieces): Promise<Clip> {
  const index = await readIndex(pieces);
  if (!index) return recover(kiln, pieces, 'the movie is cut off before the end of its index');

  const { source } = pieces;
  if (source.size === undefined) await source.reaches(Infinity);
  const input = inputOf(pieces);
  let track: InputVideoTrack | null;
  let duration: number | null;
  try {
    track = await input.getPrimaryVideoTrack();
    duration = track && (await track.getDurationFromMetadata());
  } catch {
    return recover(kiln, pieces, 'the movie has an index that cannot be read');
  }
  if (!track) throw new Error('the movie has no video');
  const fourcc = String(await track.getInternalCodecId());
  const profile = profiles[fourcc];
  if (!profile)
    throw new Error(`the movie's video is ${(await track.getCodec()) ?? fourcc}, not ProRes`);

  const frames = new MovieFrames(pieces, track, duration);
  const frame = await firstGoodFrame(kiln, frames);
  const probed = kiln.probe('prores', frame);
  const aspect = await track.getPixelAspectRatio();
  const resolution = await track.getTimeResolution();
  const frameTicks = Math.round((frames.timeOf(1) - frames.timeOf(0)) * resolution);
  const stream: Stream = {
    ...probed,
    profile,
    color: await colorOf(track),
    foundColor: undefined,
    rate: frameTicks > 0 ? { numerator: resolution, denominator: frameTicks } : probed.rate,
    aspect:
      aspect.num === aspect.den ? undefined : { numerator: aspect.num, denominator: aspect.den },
    isOpaque: probed.alphaDepth !== undefined && isOpaque(index, fourcc),
  };
  const { title } = await input.getMetadataTags();
  const turn = { rotation: await track.getRotation(), isMirrored: await track.getFlip() };
  const color = shownColor(kiln, stream, frame);
  return new Clip({ name: source.name, stream, color, title, ...turn }, frames);
}
