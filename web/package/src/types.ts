export type Codec = 'pyrowave' | 'prores';
export type Chroma = '420' | '422' | '444';
export type Profile = 'proxy' | 'lt' | 'standard' | 'hq' | '4444' | '4444xq';
export type FieldOrder = 'progressive' | 'top-first' | 'bottom-first';

type Depth = '' | 9 | 10 | 11 | 12 | 13 | 14 | 15 | 16;

/** FFmpeg's names without their `le`. Words are little-endian, and RGB is full range. */
export type PixelFormat =
  | `${'yuv' | 'yuva'}${Chroma}p${Depth}`
  | 'nv12'
  | 'nv16'
  | `p${0 | 2}${10 | 12 | 16}`
  | 'uyvy422'
  | 'v210'
  | 'rgb24'
  | 'rgb48'
  | 'rgba'
  | 'rgba64'
  | 'bgra'
  | 'bgra64'
  | 'bgr24'
  | 'bgr48'
  | `gray${Depth}`
  | `${'rgb' | 'bgr' | 'rgba'}f${16 | 32}`
  | 'x2bgr10';

export type Bytes = ArrayBufferLike | ArrayBufferView;

export interface Ratio {
  numerator: number;
  denominator: number;
}

/** The first three are code points of ITU-T H.273. Whatever is missing is unknown. */
export interface Color {
  primaries?: number;
  transfer?: number;
  matrix?: number;
  range?: 'limited' | 'full';
  /** Where subsampled chroma lies across a row. */
  siting?: 'left' | 'center';
}

/** What the frames of a stream share. */
export interface Stream {
  codec: Codec;
  width: number;
  height: number;
  /** PyroWave has 420, which is the default, and 444. ProRes follows its profile. */
  chroma?: Chroma;
  /** PyroWave's encoder and decoder need the same one. Default: that of each picture. */
  bitDepth?: number;
  /** Each member overrides what the frames say, or tells an encoder what to signal. */
  color?: Color;
  /** Frames a second. */
  rate?: Ratio;

  /** This and the rest are for ProRes. Default: 4444 for 4:4:4 or alpha, and otherwise HQ. */
  profile?: Profile;
  /** A pixel's width over its height. */
  aspect?: Ratio;
  fieldOrder?: FieldOrder;
  /** 8 or 16, if there is alpha. */
  alphaDepth?: number;
  /** Makes a decoder ignore alpha, as a QuickTime depth of 24 asks. */
  isOpaque?: boolean;

  /**
   * Set by `probe` and `readPwv1Header`: the colour that they found. A member of `color` that still
   * equals this one gives way to a frame that states another.
   */
  foundColor?: Color;
}

/** What a decoder makes of a frame, from its header, the stream and the frames before it. */
export interface FrameInfo {
  /** The planar format that holds its samples as they are. */
  format: PixelFormat;
  /** Where nothing states a matrix, it has the one that is assumed. */
  color: Color;
  fieldOrder: FieldOrder;
}

export interface PictureShape {
  format: PixelFormat;
  width: number;
  height: number;
  color?: Color;
  fieldOrder?: FieldOrder;
}

export interface EncoderOptions {
  /** `best` gives a better picture in the same bytes, in several times the time. */
  effort?: 'default' | 'best';
  /** For PyroWave: blocks that would be larger are coded more coarsely. Set it to a packet's size. */
  maxBlockSize?: number;
  /** For ProRes, in macroblocks: 1, 2, 4 or 8, which is the default. */
  sliceWidth?: number;
  /** For ProRes: weights all frequencies alike, instead of by Apple's matrices. */
  flatWeights?: boolean;
}

export interface FrameOptions {
  /** The most bytes that the frame may take, alpha aside. Default: the encoder's `defaultBudget`. */
  budget?: number;
  /** For PyroWave, whose frames carry its low three bits. Default: one more than the last. */
  sequence?: number;
}

/** How much of a frame's packets has come. */
export interface Reception {
  readiness: 'not-ready' | 'partial' | 'whole';
  frameNumber: number;
  hasCriticalPackets: boolean;
  blocksReceived: number;
  /** 0 until the header has come. */
  blocksSent: number;
  blocksConcealed: number;
}
