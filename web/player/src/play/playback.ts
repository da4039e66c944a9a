import type { Clip } from '../files/clip.ts';

export interface PlaybackEvents {
  show(frame: Uint8Array, index: number): Promise<void>;
  /** Anything about the playback has changed. */
  change(): void;
  fail(error: unknown): void;
}

/** Further behind than this, as after a stalled read, the clock waits instead of frames being dropped. */
const mostLagSeconds = 0.25;
/** Keeps a frame that is due right at a refresh from falling now on one side, now on the other. */
const earlySeconds = 0.002;
/** A read that takes this much longer no longer holds up a seek. Quicker ones keep scrubbing lively. */
const patienceMilliseconds = 500;

const nextRefresh = (): Promise<number> => new Promise((resolve) => requestAnimationFrame(resolve));

/** Decides which frame of a clip is shown when. It shows one at a time, and the latest seek wins. */
export class Playback {
  /** Of the frame on the screen. */
  index = 0;
  isPlaying = false;
  isLooping = true;
  dropped = 0;
  readonly #clip: Clip;
  readonly #events: PlaybackEvents;
  /** An object, so that seeking the same frame again shows it again. */
  #sought: { index: number } | undefined;
  #isRunning = false;
  #isClosed = false;
  /** The page's time, in seconds, at the clip's time 0. */
  #origin = 0;
  #stopWaiting = (): void => undefined;

  constructor(clip: Clip, events: PlaybackEvents) {
    this.#clip = clip;
    this.#events = events;
  }

  /** Where the playback is, or is on its way to. */
  get position(): number {
    return this.#sought?.index ?? this.index;
  }

  get isSeeking(): boolean {
    return this.#sought !== undefined;
  }

  setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    const isAtEnd = this.#clip.isComplete && this.position >= this.#clip.length - 1;
    if (isPlaying && isAtEnd) this.#sought = { index: 0 };
    this.#startClock(this.index);
    void this.#run();
  }

  seek(index: number): void {
    const last = this.#clip.isComplete ? this.#clip.length - 1 : Infinity;
    this.#sought = { index: Math.max(0, Math.min(index, last)) };
    setTimeout(this.#stopWaiting, patienceMilliseconds);
    void this.#run();
  }

  close(): void {
    this.#isClosed = true;
  }

  #startClock(index: number): void {
    this.#origin = performance.now() / 1000 - this.#clip.frames.timeOf(index);
  }

  /** Undefined if a seek gave up on it. */
  #waitFor<T>(reading: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.#stopWaiting = () => resolve(undefined);
      reading.then(resolve, reject);
    });
  }

  async #run(): Promise<void> {
    this.#events.change();
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (!this.#isClosed && (this.isSeeking || this.isPlaying)) {
      try {
        await (this.#sought === undefined ? this.#advance() : this.#finishSeek(this.#sought));
      } catch (error) {
        this.#fail(error);
      }
      this.#events.change();
    }
    this.#isRunning = false;
  }

  #fail(error: unknown): void {
    this.isPlaying = false;
    this.#sought = undefined;
    if (!this.#isClosed) this.#events.fail(error);
  }

  async #finishSeek(sought: { index: number }): Promise<void> {
    const isWanted = (): boolean => this.#sought === sought && !this.#isClosed;
    await this.#waitFor(this.#clip.has(sought.index, isWanted));
    if (!isWanted()) return;
    await this.#show(Math.min(sought.index, this.#clip.frames.count - 1));
    if (this.#sought === sought) this.#sought = undefined;
    this.#startClock(this.index);
  }

  async #advance(): Promise<void> {
    const clip = this.#clip;
    let next = this.index + 1;
    const exists = await this.#waitFor(clip.has(next));
    const now = (await nextRefresh()) / 1000 - this.#origin + earlySeconds;
    const due = clip.frames.timeOf(next);
    if (!this.isPlaying || this.isSeeking || now < due) return;

    if (!exists) {
      this.isPlaying = this.isLooping;
      if (!this.isLooping) return;
      next = 0;
      this.#origin += due - clip.frames.timeOf(0);
    }
    if (now - due > mostLagSeconds) {
      this.#startClock(next);
    } else if (exists) {
      next = await this.#latestDue(next, now);
    }
    if (this.#sought === undefined) await this.#show(next);
  }

  async #latestDue(first: number, now: number): Promise<number> {
    const clip = this.#clip;
    let index = first;
    while (clip.frames.timeOf(index + 1) <= now && !this.isSeeking) {
      if (index + 1 >= clip.frames.count && !(await this.#waitFor(clip.has(index + 1)))) break;
      index++;
    }
    this.dropped += index - first;
    return index;
  }

  async #show(index: number): Promise<void> {
    const frame = await this.#waitFor(this.#clip.frames.read(index));
    if (!frame || this.#isClosed) return;
    await this.#events.show(frame, index);
    this.index = index;
  }
}
