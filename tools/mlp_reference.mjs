// Rewrites mlp/testdata: random character MLPs, and what SEPIA's own script prints for them.
//
//   node tools/mlp_reference.mjs SEPIA_SCRIPT                    the committed fixtures
//   node tools/mlp_reference.mjs SEPIA_SCRIPT FOLDER [LENGTH]    larger models and many texts, for SYRINX_MLP
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const [script, wideFolder, wideLength = 300] = process.argv.slice(2)
if (!script) {
  console.error('usage: node tools/mlp_reference.mjs SEPIA_SCRIPT [FOLDER [LENGTH]]')
  process.exit(2)
}
const folder = wideFolder ?? join(import.meta.dirname, '../mlp/testdata')

// Some copies have lost the two invisible characters that their comment names.
const source = readFileSync(script, 'utf8').replace("setAll('', DROP)", "setAll('\\u00ad\\ufeff', DROP)")
const sepia = await import('data:text/javascript,' + encodeURIComponent(source))
const chance = sepia.mulberry32(1)
const pick = (choices) => choices[Math.floor(chance() * choices.length)]

function writeModel(name, { V, E, T, H }) {
  const spreads = { emb: 2, W1: 2 / Math.sqrt(T * E), b1: 0.5, W2: 5 / Math.sqrt(H), b2: 1 }
  const shapes = { emb: [V, E], W1: [T * E, H], b1: [H], W2: [H, V], b2: [V] }
  const header = {}
  let data = Buffer.alloc(0)
  for (const [key, shape] of Object.entries(shapes)) {
    const length = shape.reduce((a, b) => a * b)
    const values = Float32Array.from({ length }, () => (2 * chance() - 1) * spreads[key])
    header[key] = { dtype: 'F32', shape, data_offsets: [data.length, data.length + values.byteLength] }
    data = Buffer.concat([data, Buffer.from(values.buffer)])
  }
  const index = Buffer.from(JSON.stringify(header))
  const size = Buffer.alloc(8)
  size.writeBigUInt64LE(BigInt(index.length))
  const path = join(folder, name + '.safetensors')
  writeFileSync(path, Buffer.concat([size, index, data]))
  return path
}

// Arguments as typed: prompt, n, temperature and seed. These run through the script's own command line.
const edges = [
  ['The validator', '240', '0.8', '7'],
  ['', '0', '0', '0'],
  ['a\r\nb\rc', '12.5', '-3', '-1'],
  ['  “Café” — ﬁne × 3 \t\n\n\n\n• 你好😀 ', '12.49', '99', '7.9'],
  ['x'.repeat(199) + '😀 lost', '9', '1', '-7.9'],
  ['😀'.repeat(98) + '\r\nabcd', '9', '.5', '4294967303'],
  ['\n\nend \n', '-Infinity', '1e999', '1e30'],
  ['seed', '0x10', '+1.', '0xFFFFFFFFF'],
  ['seed', '010', '1', 'Infinity'],
  ['long', '1e9', '1.3', '-9007199254740993'],
]

function typed(path, [prompt, n, temperature, seed]) {
  const flags = ['--n', n, '--temperature', temperature, '--seed', seed, '--weights', path]
  const text = execFileSync(process.execPath, [script, prompt, ...flags], { encoding: 'utf8' }).slice(0, -1)
  return { prompt, n, temperature, seed, text }
}

function drawn(model, prompt, n, temperature, seed) {
  const text = sepia.generate(model, prompt, { n, temperature, rand: sepia.mulberry32(seed) }).toWellFormed()
  return { prompt, n: String(n), temperature: String(temperature), seed: String(seed), text }
}

function varied(model, longest) {
  const parts = ['the', 'Z9~', ' ', '  ', '\n', '\r\n', '\r', '\t', 'é', '…', '″', '😀', '𝐀', '한', '\u00ad', '\ufeff', '\x01']
  const prompt = Array.from({ length: pick([1, 4, 12, 12, 140]) }, () => pick(parts)).join('')
  return drawn(model, prompt, chance() * longest, chance() * 2.2 - 0.1, (chance() - 0.3) * 2 ** pick([4, 32, 40]))
}

// Finds the seeds whose first draw falls nearest to the line between two symbols.
function closeCalls(model, count) {
  const weights = Array.from(sepia.logits(model, new Array(model.T).fill(0)), Math.exp)
  const total = weights.reduce((a, b) => a + b)
  let sum = 0
  const lines = weights.map((weight) => (sum += weight) / total).slice(0, -1)
  const cells = new Set(lines.map((line) => Math.floor(line * 1e8)))
  const cases = []
  for (let seed = 0; cases.length < count; seed++) {
    if (cells.has(Math.floor(sepia.mulberry32(seed)() * 1e8))) cases.push(drawn(model, '', 1, 1, seed))
  }
  return cases
}

function record(name, sizes, cases) {
  const path = writeModel(name, sizes)
  const model = sepia.loadSepia(path)
  const context = Array.from({ length: sizes.T }, () => Math.floor(chance() * sizes.V))
  return { name, context, logits: [...sepia.logits(model, context)], cases: cases(model, path) }
}

// Gives a digest of the symbols of every character, each between two letters.
function folding() {
  const hash = createHash('sha256')
  for (let code = 0; code <= 0x10ffff; code++) {
    if (code < 0xd800 || code > 0xdfff) hash.update(sepia.encode(`a${String.fromCodePoint(code)}b`, true))
  }
  return hash.digest('hex')
}

const many = (model, count, longest) => Array.from({ length: count }, () => varied(model, longest))
const wide = (model) => [...many(model, 100, Number(wideLength)), ...closeCalls(model, 10)]
mkdirSync(folder, { recursive: true })
const models = wideFolder
  ? [
      record('large', { V: 96, E: 24, T: 16, H: 384 }, wide),
      record('odd', { V: 101, E: 7, T: 5, H: 33 }, wide),
      record('thin', { V: 96, E: 1, T: 1, H: 1 }, wide),
      record('long', { V: 256, E: 10, T: 21, H: 130 }, wide),
    ]
  : [
      record('odd', { V: 98, E: 5, T: 3, H: 11 }, (model, path) => [
        ...edges.map((edge) => typed(path, edge)),
        ...many(model, 12, 20),
        ...closeCalls(model, 12),
      ]),
      record('sixteen', { V: 96, E: 5, T: 16, H: 11 }, (model) => many(model, 8, 20)),
    ]
writeFileSync(join(folder, 'expected.json'), JSON.stringify({ folding: folding(), models }) + '\n')
