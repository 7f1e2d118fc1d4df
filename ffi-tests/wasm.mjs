// Prints what same_bits.c prints for a molecule, from the wasm32 build. Usage: node wasm.mjs dvs.wasm
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const dvs = instance.exports;
let free = dvs.memory.grow(4) * 65536;
const take = (bytes) => (free += (bytes + 7) & ~7) - ((bytes + 7) & ~7);
const words = (at, count) => new Uint32Array(dvs.memory.buffer, at, count);
const call = (name, ...rest) => {
  const status = dvs[name](...rest, 0);
  if (status) throw new Error(`${name} failed with status ${status}`);
};

const [size, handle, options, batch, arrays, progress] = [4, 4, 272, 40, 48, 80].map(take);
const [state, stateBytes] = [take(4 * 117), 4 * 117];
call("dvs_model_open", dvs.dvs_bundled_model(size), words(size, 1)[0], take(512), 512, handle);
const model = words(handle, 1)[0];
call("dvs_model_options", model, 0, options, 272);
words(options + 72, 1)[0] = 7; // the seed
words(batch, 3).set([1, 9, 4]);
words(arrays, 2).set([state, state + 4 * 36]);
call("dvs_model_sample_f32", model, options, batch, arrays, progress, take(65536), 65536);

const bytes = new Uint8Array(dvs.memory.buffer, state, stateBytes);
console.log("hash", bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 16777619) >>> 0, 2166136261));
console.log("evaluations", words(progress + 68, 1)[0]);
