import type { Assembler, Framekiln, Packetiser, Stream } from 'framekiln';

export interface LinkSettings {
  /** The chance that a packet is lost. */
  loss: number;
  /** Of its blocks, that a frame needs to be shown in part. */
  minShare: number;
  conceal: boolean;
}

const packetBytes = 1200;

/** Sends PyroWave frames through a simulated network. */
export class LossyLink {
  readonly counts = { whole: 0, partial: 0, skipped: 0 };
  readonly #settings: LinkSettings;
  readonly #packetiser: Packetiser;
  readonly #assembler: Assembler;
  #frameNumber = 0;

  constructor(kiln: Framekiln, stream: Stream, settings: LinkSettings) {
    this.#settings = settings;
    this.#packetiser = kiln.createPacketiser(stream, packetBytes);
    this.#assembler = kiln.createAssembler(stream, { conceal: settings.conceal });
  }

  /** What the receiver can show. */
  send(frame: Uint8Array): Uint8Array | undefined {
    const number = this.#frameNumber++;
    for (const packet of this.#packetiser.split(frame).packets) {
      if (Math.random() >= this.#settings.loss) this.#assembler.push(packet, number);
    }
    const received = this.#assembler.take(this.#settings.minShare);
    this.counts[received ? (received.readiness === 'whole' ? 'whole' : 'partial') : 'skipped']++;
    return received?.frame;
  }

  close(): void {
    this.#packetiser.close();
    this.#assembler.close();
  }
}
