// Loads the WebAssembly module and its workers.

import createModule, { type Module } from '../generated/framekiln.js';
import { FramekilnError } from './errors.ts';
import { checkedUint } from './fields.ts';

export interface ModuleOptions {
  /**
   * Threads that work on a frame, the calling one included. Default: one for each core, up to 16.
   * A page that is not cross-origin isolated, or that forbids workers, has one.
   */
  threads?: number;
  /** The bytes that the library may grow to. Default and most: 2 GiB, or what the device allows. */
  maxMemory?: number;
  /** Default: framekiln.wasm beside the script, where bundlers find it too. */
  wasmUrl?: string;
}

/** @internal */
export interface LoadedModule {
  module: Module;
  memory: WebAssembly.Memory;
  threads: number;
}

interface Host {
  crossOriginIsolated?: boolean;
  navigator?: { hardwareConcurrency?: number };
  process?: { getBuiltinModule?(name: 'node:os'): { availableParallelism(): number } };
}

const pageBytes = 65536;
const initialMemory = 4 << 20;
const mostMemory = 2 ** 31;
const mostThreads = 64;

function usableThreads(asked: number): number {
  const host = globalThis as Host;
  if (asked > mostThreads) {
    throw new FramekilnError('over-limit', `${asked} threads is over the limit of ${mostThreads}`);
  }
  if (host.crossOriginIsolated === false) return 1;
  const cores =
    host.navigator?.hardwareConcurrency ??
    host.process?.getBuiltinModule?.('node:os').availableParallelism();
  return asked || Math.min(cores ?? 1, 16);
}

// Shared memory reserves its maximum at once, and phones may refuse that much.
function createMemory(most: number): WebAssembly.Memory {
  try {
    const maximum = Math.floor(most / pageBytes);
    return new WebAssembly.Memory({ initial: initialMemory / pageBytes, maximum, shared: true });
  } catch (error) {
    if (!(error instanceof RangeError) || most / 2 < initialMemory) throw error;
    return createMemory(most / 2);
  }
}

// A thread cannot wait for a worker to start, so they all start first.
async function startWorkers({ PThread: pool }: Module, count: number): Promise<boolean> {
  try {
    for (let i = 0; i < count; i++) pool.allocateUnusedWorker();
    const start = (worker: Worker): Promise<unknown> =>
      new Promise((resolve, reject) => {
        pool.loadWasmModuleToWorker(worker).then(resolve, reject);
        worker.onerror = reject;
      });
    await Promise.all(pool.unusedWorkers.map(start));
    return true;
  } catch {
    pool.terminateAllThreads();
    return false;
  }
}

/** @internal */
export async function loadModule(options: ModuleOptions): Promise<LoadedModule> {
  const threads = usableThreads(checkedUint(options.threads ?? 0, 'threads'));
  const maxMemory = checkedUint(Math.min(options.maxMemory ?? mostMemory, mostMemory), 'maxMemory');
  const { wasmUrl } = options;
  try {
    const memory = createMemory(Math.max(maxMemory, initialMemory));
    const module = await createModule({
      wasmMemory: memory,
      locateFile: wasmUrl === undefined ? undefined : () => wasmUrl,
    });
    return { module, memory, threads: (await startWorkers(module, threads - 1)) ? threads : 1 };
  } catch (cause) {
    const code = cause instanceof RangeError ? 'out-of-memory' : 'unsupported';
    throw new FramekilnError(code, `the WebAssembly module did not load: ${String(cause)}`, {
      cause,
    });
  }
}
