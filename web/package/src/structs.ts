// The structs of the C API, member for member after struct_size. The library takes members that are
// missing from the end as zero.

import { codes, enumeration, flag, optional, record, uint } from './fields.ts';
import type {
  Codec,
  Color,
  EncoderOptions,
  FieldOrder,
  PictureShape,
  PixelFormat,
  Ratio,
  Reception,
  Stream,
} from './types.ts';

function* pixelFormats(): Generator<[string, layout: number, depth: number]> {
  const planar = ['yuv420p', 'yuv422p', 'yuv444p', 'yuva420p', 'yuva422p', 'yuva444p'];
  for (const [index, name] of planar.entries()) {
    for (let depth = 8; depth <= 16; depth++)
      yield [`${name}${depth > 8 ? depth : ''}`, index + 1, depth];
  }
  yield ['nv12', 7, 8];
  yield ['nv16', 8, 8];
  for (const depth of [10, 12, 16]) {
    yield [`p0${depth}`, 7, depth];
    yield [`p2${depth}`, 8, depth];
  }
  yield ['uyvy422', 9, 8];
  yield ['v210', 10, 10];
  yield ['rgb24', 11, 8];
  yield ['rgb48', 11, 16];
  yield ['rgba', 12, 8];
  yield ['rgba64', 12, 16];
  yield ['bgra', 13, 8];
  yield ['bgra64', 13, 16];
  yield ['x2bgr10', 14, 10];
}

const pixelFormat = codes(
  new Map(
    [...pixelFormats()].map(([name, layout, depth]) => [
      name as PixelFormat,
      (layout << 8) | depth,
    ]),
  ),
);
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

export const stream = record<Stream>({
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
