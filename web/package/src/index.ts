export type { Decoder, Encoder } from './codecs.ts';
export { type ErrorCode, FramekilnError } from './errors.ts';
export { Framekiln, type LoadOptions, pwv1HeaderSize } from './framekiln.ts';
export type { Assembler, AssemblerOptions, Packetiser, Packets } from './packets.ts';
export type { Picture, Plane } from './picture.ts';
export type { Backend, Canvas, Renderer, RendererOptions } from './renderer.ts';
export type * from './types.ts';
