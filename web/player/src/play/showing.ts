import type { Framekiln, RendererOptions } from 'framekiln';
import { messageOf } from '../dom.ts';
import type { Clip } from '../files/clip.ts';
import type { LinkSettings } from './lossy-link.ts';
import { Playback } from './playback.ts';
import { Screen } from './screen.ts';
import { showClip, showCover, showFigures, showNotice, showPosition } from './view.ts';

const figuresMilliseconds = 250;

/** One clip on the page. */
export class Showing {
  readonly clip: Clip;
  readonly playback: Playback;
  screen: Screen;
  readonly #kiln: Framekiln;
  readonly #timer: number;
  #link: LinkSettings | undefined;
  #hasToldFault = false;
  #hasToldBadFrame = false;
  #isClosed = false;
  /** Counts changes of screen, so that only the latest takes effect. */
  #changes = 0;

  constructor(kiln: Framekiln, clip: Clip, screen: Screen) {
    this.#kiln = kiln;
    this.clip = clip;
    this.screen = screen;
    this.playback = new Playback(clip, {
      show: (frame, index) => this.#show(frame, index),
      change: () => {
        this.#update(!this.playback.isPlaying);
      },
      fail: (error) => {
        this.#tell(messageOf(error));
      },
    });
    this.#timer = window.setInterval(() => {
      this.#update(true);
    }, figuresMilliseconds);
    if (clip.info.warning) this.#tell(clip.info.warning);
    this.#adopt(screen);
  }

  setLink(settings: LinkSettings | undefined): void {
    this.#link = settings;
    this.screen.setLink(settings);
    this.playback.seek(this.playback.position);
  }

  async setBackend(options: RendererOptions): Promise<void> {
    const change = ++this.#changes;
    try {
      const screen = await Screen.create(this.#kiln, this.clip.info.stream, options);
      const isStale = this.#isClosed || change !== this.#changes;
      (isStale ? screen : this.screen).close();
      if (!isStale) this.#adopt(screen);
    } catch (error) {
      this.#tell(messageOf(error));
    }
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.playback.close();
    this.screen.close();
  }

  #adopt(screen: Screen): void {
    this.screen = screen;
    showClip(this.clip.info, screen.canvas);
    this.setLink(this.#link);
    void screen.renderer.lost.then(() => {
      showNotice('The GPU was lost, so WebAssembly has taken over.');
      void this.setBackend({ backend: 'wasm' });
    });
  }

  async #show(frame: Uint8Array, index: number): Promise<void> {
    const { screen } = this;
    const error = await screen.show(frame);
    // In these cases the next screen shows a frame of its own.
    if (this.#isClosed || this.screen !== screen || error?.code === 'device-lost') return;
    showCover(!error || error.code === 'damaged' ? '' : `Frame ${index + 1} cannot be shown`);
    // A notice for every frame that plays could be neither read nor dismissed.
    if (!error || (this.#hasToldBadFrame && this.playback.isPlaying)) return;
    this.#hasToldBadFrame = true;
    this.#tell(`frame ${index + 1}: ${error.message}`);
  }

  #update(withFigures: boolean): void {
    if (this.#isClosed) return;
    showPosition(this);
    if (withFigures) showFigures(this, this.#kiln.threads);
    if (this.clip.fault === undefined || this.#hasToldFault) return;
    this.#hasToldFault = true;
    this.#tell(`${messageOf(this.clip.fault)}; the ${this.clip.length} before it will play`);
  }

  #tell(message: string): void {
    if (!this.#isClosed) showNotice(`${this.clip.info.name}: ${message}.`);
  }
}
