// Node has WebAssembly, but TypeScript declares it only along with the browser's globals.
declare namespace WebAssembly {
  type Module = object;

  interface WebAssemblyInstantiatedSource {
    module: Module;
    instance: Instance;
  }

  class Instance {
    constructor(module: Module, imports: object);
    readonly exports: object;
  }

  class Memory {
    constructor(pages: { initial: number; maximum?: number });
    readonly buffer: ArrayBuffer;
  }

  function validate(bytes: Uint8Array): boolean;
  function compile(bytes: Uint8Array): Promise<Module>;
}
