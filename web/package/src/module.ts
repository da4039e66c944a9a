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
  /** The bytes that the library may grow to. Default and most: 2 GiB. */
  maxMemory?: number;
  /** Default: framekiln.wasm beside the script, where bundlers find it too. */
  wasmUrl?: string;
}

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

export async function loadModule(options: ModuleOptions): Promise<LoadedModule> {
  const threads = usableThreads(checkedUint(options.threads ?? 0, 'threads'));
  const maxMemory = checkedUint(Math.min(options.maxMemory ?? mostMemory, mostMemory), 'maxMemory');
  const { wasmUrl } = options;
  try {
    const memory = new WebAssembly.Memory({
      initial: initialMemory / pageBytes,
      maximum: Math.floor(Math.max(maxMemory, initialMemory) / pageBytes),
      shared: true,
    });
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
