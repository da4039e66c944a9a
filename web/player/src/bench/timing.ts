import type { Job } from './cases.ts';

const warmUp = { least: 1, most: 30, milliseconds: 400 };
const timed = { least: 3, most: 300, milliseconds: 2000 };
/** The page gets a turn this often, outside the timed spans. */
const sliceMilliseconds = 100;

export const breathe = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

async function repeat(job: Job, limits: typeof timed, signal: AbortSignal): Promise<number[]> {
  const times: number[] = [];
  let total = 0;
  let nextBreath = sliceMilliseconds;
  while (
    times.length < limits.least ||
    (times.length < limits.most && total < limits.milliseconds)
  ) {
    signal.throwIfAborted();
    const start = performance.now();
    await job.run();
    const time = performance.now() - start;
    times.push(time);
    total += time;
    if (total < nextBreath) continue;
    await breathe();
    nextBreath = total + sliceMilliseconds;
  }
  return times;
}

/** Milliseconds for each frame, with one in flight. Any frame that fails fails them all. */
export async function timeJob(job: Job, signal: AbortSignal): Promise<number[]> {
  await repeat(job, warmUp, signal);
  const times = await repeat(job, timed, signal);
  signal.throwIfAborted();
  return times;
}
