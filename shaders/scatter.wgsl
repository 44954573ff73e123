// Adds up the rows of in1 whose integers in0 name an entry of a table. A
// workgroup takes one entry, and each item of the result a span of the rows.
// The threads share the search, marking what they find in a word each; then
// each adds up its own quad of every marked row, always in the same order.

const THREADS = {{.Threads}}u;
const ROUND = 32u * THREADS;

var<workgroup> marks: array<u32, THREADS>;

fn names(term: u32, entry: u32) -> bool {
  let item = term % dispatch.items;
  let row = term / dispatch.items;
  if (row >= source_length(item)) { return false; }
  return u32(clamp(in0[row_start(dispatch.in0, item, row)].x, 0, i32(dispatch.entries) - 1)) == entry;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let entry = dispatch.first_row + group.y;
  if (entry >= result_length(group.z)) { return; }
  let quads = quads_of(dispatch.channels);
  let quad = group.x * THREADS + thread;
  let end = (group.z + 1u) * dispatch.span;

  var sum = vec4f();
  for (var first = group.z * dispatch.span; first < end; first += ROUND) {
    var found = 0u;
    for (var bit = 0u; bit < 32u && first + bit * THREADS + thread < end; bit++) {
      found |= u32(names(first + bit * THREADS + thread, entry)) << bit;
    }
    marks[thread] = found;
    workgroupBarrier();
    for (var finder = 0u; finder < THREADS; finder++) {
      for (var left = marks[finder]; left != 0u; left &= left - 1u) {
        let term = first + firstTrailingBit(left) * THREADS + finder;
        sum += in1[row_start(dispatch.in1, term % dispatch.items, term / dispatch.items) + min(quad, quads - 1u)];
      }
    }
    workgroupBarrier();
  }
  if (quad < quads) { store(group.z, entry, quad, sum); }
}
