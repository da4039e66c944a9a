// What Emscripten generates, as far as the package uses it.

type CName =
  | `${'assembler' | 'context' | 'decoder' | 'encoder' | 'packetiser' | 'webgpu_planner'}_${'create' | 'destroy'}`
  | `assembler_${'push' | 'report' | 'take'}`
  | `picture_${'attach' | 'convert' | 'measure'}`
  | `pwv1_${'read' | 'write'}_header`
  | 'decode'
  | 'encode'
  | `${'decoder' | 'encoder' | 'format'}_describe`
  | 'last_error'
  | 'packetise'
  | 'probe'
  | 'status_name'
  | 'verify'
  | `webgpu_${'measure' | 'plan_frame'}`;

export type Module = Record<
  `_kiln_${CName}` | '_malloc' | '_free',
  (...values: number[]) => number
> & {
  UTF8ToString(pointer: number): string;
  PThread: {
    unusedWorkers: Worker[];
    allocateUnusedWorker(): void;
    loadWasmModuleToWorker(worker: Worker): Promise<Worker>;
    terminateAllThreads(): void;
  };
};

export default function createModule(settings: {
  wasmMemory: WebAssembly.Memory;
  locateFile?: () => string;
}): Promise<Module>;
