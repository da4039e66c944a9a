// The structs of the C API, member for member after struct_size. The library takes members that are
// missing from the end as zero.

import { codes, enumeration, flag, optional, record, text, uint, unused } from './fields.ts';
import type {
  Codec,
  Color,
  EncoderOptions,
  FieldOrder,
  FrameInfo,
  PictureShape,
  PixelFormat,
  Ratio,
  Reception,
  Stream,
} from './types.ts';

export const formatInfo = record({
  next: uint,
  chroma: unused,
  bitDepth: unused,
  alphaDepth: unused,
  isRgb: unused,
  planeCount: unused,
  name: text(20),
});

const pixelFormats = new Map<PixelFormat, number>();

/** Takes the formats' names from the library, which lists them from 8-bit 4:2:0 on. */
export function learnPixelFormats(
  describe: (format: number) => { next: number; name: string },
): void {
  for (let format = (1 << 8) | 8; format !== 0;) {
    const { next, name } = describe(format);
    pixelFormats.set(name.replace(/le$/, '') as PixelFormat, format);
    format = next;
  }
}

const pixelFormat = codes(pixelFormats);
const fieldOrder = enumeration<FieldOrder>(0, 'progressive', 'top-first', 'bottom-first');
const ratio = optional(record<Ratio>({ numerator: uint, denominator: uint }));

const color = record<Color>({
  primaries: optional(uint),
  transfer: optional(uint),
  matrix: optional(uint),
  range: enumeration(1, 'limited', 'full'),
  siting: enumeration(1, 'left', 'center'),
});

export const codec = enumeration<Codec>(1, 'pyrowave', 'prores');

export const contextOptions = record<{
  backend?: number;
  gpuId?: number;
  threads: number;
  maxSide?: number;
  timeGpu?: boolean;
  maxPixels?: number;
  maxPixelsHigh?: number;
}>({
  backend: uint,
  gpuId: uint,
  threads: uint,
  maxSide: uint,
  timeGpu: flag,
  maxPixels: uint,
  maxPixelsHigh: uint,
});

export const stream = record<Stream & { encoderId?: undefined }>({
  codec,
  width: uint,
  height: uint,
  chroma: enumeration(0, '420', '422', '444'),
  bitDepth: optional(uint),
  color,
  rate: ratio,
  profile: enumeration(1, 'proxy', 'lt', 'standard', 'hq', '4444', '4444xq'),
  aspect: ratio,
  fieldOrder,
  alphaDepth: optional(uint),
  isOpaque: optional(flag),
  encoderId: unused,
  foundColor: color,
});

export const decoderInfo = record<FrameInfo & { backend?: undefined }>({
  backend: unused,
  format: pixelFormat,
  color,
  fieldOrder,
});

export interface PlaneStruct {
  data: number;
  stride: number;
  size: number;
}
export type PictureStruct = PictureShape & { planes?: Partial<Record<0 | 1 | 2 | 3, PlaneStruct>> };

const plane = optional(record<PlaneStruct>({ data: uint, stride: uint, size: uint }));

export const picture = record<PictureStruct>({
  format: pixelFormat,
  width: uint,
  height: uint,
  color,
  fieldOrder,
  planes: record({ 0: plane, 1: plane, 2: plane, 3: plane }),
});

export const encoderOptions = record<EncoderOptions>({
  effort: enumeration(0, 'default', 'best'),
  maxBlockSize: uint,
  sliceWidth: uint,
  flatWeights: flag,
});

export const frameOptions = record<{ budget: number; hasSequence: boolean; sequence?: number }>({
  budget: uint,
  hasSequence: flag,
  sequence: uint,
});

export const encoderInfo = record({
  minFrameSize: uint,
  maxFrameSize: uint,
  defaultBudget: uint,
  maxAlphaSize: uint,
  usualBudget: uint,
});

export const packets = record({
  count: uint,
  criticalCount: uint,
  oversizedCount: uint,
  packets: uint,
});
export const packet = record({ data: uint, size: uint });
export const assemblerOptions = record<{ conceal?: boolean }>({ conceal: flag });

export const reception = record<Reception & { data: number; size: number }>({
  readiness: enumeration(0, 'not-ready', 'partial', 'whole'),
  frameNumber: uint,
  hasCriticalPackets: flag,
  blocksReceived: uint,
  blocksSent: uint,
  blocksConcealed: uint,
  data: uint,
  size: uint,
});

// The rest are src/webgpu/script.hpp's.
export const gpuBuffer = record({ binding: uint, size: uint, contents: uint, contentsSize: uint });
export const gpuDispatch = record({
  shader: uint,
  variant: uint,
  x: uint,
  y: uint,
  z: uint,
  argumentsOffset: uint,
  argumentsSize: uint,
});
export const gpuPlan = record({
  color,
  buffers: uint,
  bufferCount: uint,
  dispatches: uint,
  dispatchCount: uint,
  pictureBinding: uint,
  argumentsBinding: uint,
  damageBinding: uint,
});
