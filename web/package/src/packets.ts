import type { Context } from './context.ts';
import { checkedUint, uint } from './fields.ts';
import { Resource } from './native.ts';
import * as structs from './structs.ts';
import type { Bytes, Reception, Stream } from './types.ts';

const usualShare = 0.9;

export interface Packets {
  /** The caller's to keep. */
  packets: Uint8Array<ArrayBuffer>[];
  /** The first this many hold the header and the coarsest level. Without them there is no picture. */
  criticalCount: number;
  /** Packets over the size, each of one block. The encoder's `maxBlockSize` prevents them. */
  oversizedCount: number;
}

/** Cuts PyroWave frames into packets that can be lost or reordered. */
export class Packetiser extends Resource {
  /** @internal */
  constructor(context: Context, stream: Stream, packetSize: number) {
    const { c } = context.native;
    const pointer = context.create(
      c._kiln_packetiser_create,
      stream,
      checkedUint(packetSize, 'packetSize'),
    );
    super(context.native, pointer, c._kiln_packetiser_destroy);
  }

  split(frame: Bytes): Packets {
    const { native, pointer } = this;
    const { count, packets, ...counts } = native.structResult(structs.packets, (to) =>
      native.c._kiln_packetise(pointer, ...native.stage(frame, 'frame'), to),
    );
    const packetAt = (_: unknown, index: number): Uint8Array<ArrayBuffer> => {
      const { data, size } = native.read(
        structs.packet,
        packets + 4 * structs.packet.words * index,
      );
      return native.bytes(data, size).slice();
    };
    return { packets: Array.from({ length: count }, packetAt), ...counts };
  }
}

export interface AssemblerOptions {
  /** Fills what a frame lost with the last frame's detail, where the picture is still. */
  conceal?: boolean;
}

/** Makes PyroWave frames of the packets that arrive. */
export class Assembler extends Resource {
  /** @internal */
  constructor(context: Context, stream: Stream, options: AssemblerOptions) {
    const { native } = context;
    const settings = native.struct(structs.assemblerOptions, options, 'options');
    super(
      native,
      context.create(native.c._kiln_assembler_create, stream, settings),
      native.c._kiln_assembler_destroy,
    );
  }

  /**
   * Takes packets in any order, for the last three frames. Duplicates and late packets are ignored.
   * `frameNumber` is the transport's, which grows and may wrap round at 2^32. Without it a whole frame
   * is always given, even one so late that the frames after it came first.
   */
  push(packet: Bytes, frameNumber?: number): void {
    const { native, pointer } = this;
    const number =
      frameNumber === undefined ? 0 : native.pointerTo(uint, frameNumber, 'frameNumber');
    native.check(native.c._kiln_assembler_push(pointer, ...native.stage(packet, 'packet'), number));
  }

  /** Describes the newest frame. It is ready in part once `minShare` of its blocks have come. */
  report(minShare = usualShare): Reception {
    return this.#receive(this.native.c._kiln_assembler_report, minShare).reception;
  }

  /**
   * Gives the newest frame that is ready and has not been given, and gives up on earlier ones. One
   * that was given in part is given again once it is whole.
   */
  take(minShare = usualShare): (Reception & { frame: Uint8Array<ArrayBuffer> }) | undefined {
    const { reception, frame } = this.#receive(this.native.c._kiln_assembler_take, minShare);
    return reception.readiness === 'not-ready' ? undefined : { ...reception, frame: frame.slice() };
  }

  #receive(
    call: (...values: number[]) => number,
    minShare: number,
  ): { reception: Reception; frame: Uint8Array } {
    const { data, size, ...reception } = this.native.structResult(structs.reception, (to) =>
      call(this.pointer, minShare, to),
    );
    return { reception, frame: this.native.bytes(data, size) };
  }
}
