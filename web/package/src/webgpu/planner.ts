import type { Context } from '../context.ts';
import type { FramekilnError } from '../errors.ts';
import type { Field } from '../fields.ts';
import { Resource } from '../native.ts';
import * as structs from '../structs.ts';
import type { Bytes, Color, Stream } from '../types.ts';

export interface PlannedBuffer {
  binding: number;
  size: number;
  /** What it starts with in this frame. Often nothing. */
  contents: Uint8Array;
}

export interface Dispatch {
  shader: string;
  variant: number;
  workgroups: [x: number, y: number, z: number];
  /** The part of the arguments' buffer that it sees. */
  range: { offset: number; size: number };
}

/** Its views last until the next plan. */
export interface Plan {
  color: Color;
  buffers: PlannedBuffer[];
  dispatches: Dispatch[];
  pictureBinding: number;
  argumentsBinding: number;
  /** The buffer whose first word the kernels make nonzero if they find damage, or 0 for none. */
  damageBinding: number;
  damage?: FramekilnError | undefined;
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

  /** A plan with the buffers that every frame needs, and no dispatches. */
  prepare(): Plan {
    const { native, pointer } = this;
    const result = native.struct(structs.gpuPlan);
    native.check(native.c._kiln_webgpu_measure(pointer, result));
    return this.#read(result);
  }

  plan(frame: Bytes): Plan {
    const { native, pointer } = this;
    const result = native.struct(structs.gpuPlan);
    const damage = native.errorOf(
      native.c._kiln_webgpu_plan_frame(pointer, ...native.stage(frame, 'frame'), result),
    );
    if (damage && damage.code !== 'damaged') throw damage;
    return { ...this.#read(result), damage };
  }

  #read(pointer: number): Plan {
    const { native } = this;
    const plan = native.readStruct(structs.gpuPlan, pointer);
    const list = <T>(field: Field<T>, first: number, length: number): T[] =>
      Array.from({ length }, (_, index) => native.read(field, first + 4 * field.words * index));
    return {
      ...plan,
      buffers: list(structs.gpuBuffer, plan.buffers, plan.bufferCount).map((buffer) => ({
        ...buffer,
        contents: native.bytes(buffer.contents, buffer.contentsSize),
      })),
      dispatches: list(structs.gpuDispatch, plan.dispatches, plan.dispatchCount).map((step) => ({
        shader: native.c.UTF8ToString(step.shader),
        variant: step.variant,
        workgroups: [step.x, step.y, step.z],
        range: { offset: step.argumentsOffset, size: step.argumentsSize },
      })),
    };
  }
}
