import type { Context } from '../context.ts';
import type { FramekilnError } from '../errors.ts';
import { Resource } from '../native.ts';
import * as structs from '../structs.ts';
import type { Bytes, Color, Stream } from '../types.ts';

/** Each step has its kernel's arguments, and then the dispatch. */
export const stepBytes = 256;
const argumentBytes = 128;

export interface Dispatch {
  variant: number;
  x: number;
  y: number;
  z: number;
}

/** Its views last until the next plan. */
export interface Plan {
  color: Color;
  upload: Uint8Array;
  steps: Uint8Array;
  dispatches: Dispatch[];
  damage: FramekilnError | undefined;
}

/** Checks a frame and plans its kernels, with the code that does so for Vulkan. */
export class Planner extends Resource {
  constructor(context: Context, stream: Stream) {
    const { c } = context.native;
    super(
      context.native,
      context.create(c._kiln_webgpu_planner_create, stream),
      c._kiln_webgpu_planner_destroy,
    );
  }

  /** Of the buffers that every frame needs, in bytes. */
  get sizes(): { pictureSize: number; indexSize: number; lowBandsSize: number } {
    const { native, pointer } = this;
    return native.structResult(structs.gpuSizes, (to) =>
      native.c._kiln_webgpu_measure(pointer, to),
    );
  }

  plan(frame: Bytes): Plan {
    const { native, pointer } = this;
    const result = native.struct(structs.gpuPlan);
    const damage = native.errorOf(
      native.c._kiln_webgpu_plan_frame(pointer, ...native.stage(frame, 'frame'), result),
    );
    if (damage && damage.code !== 'damaged') throw damage;
    const { upload, uploadSize, steps, stepsSize, color } = native.readStruct(
      structs.gpuPlan,
      result,
    );
    const dispatches = Array.from({ length: stepsSize / stepBytes }, (_, step) =>
      native.read(structs.gpuDispatch, steps + step * stepBytes + argumentBytes),
    );
    return {
      color,
      upload: native.bytes(upload, uploadSize),
      steps: native.bytes(steps, stepsSize),
      dispatches,
      damage,
    };
  }
}
