// Adds up the rows in use, of all the items that an item of the result stands
// for. They are dealt out to the result's rows, if it has several, and then to a
// workgroup's rows of threads.
{{template "summand.wgsl" .}}
const WIDTH = {{.GroupQuads}}u;
const SLICES = {{.Slices}}u;

var<workgroup> partial: array<vec4f, WIDTH * SLICES>;

@compute @workgroup_size(WIDTH, SLICES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let quad = group.x * WIDTH + thread.x;
  let part = dispatch.first_row + group.y;
  let present = quad < quads_of(dispatch.channels);
  var sum = vec4f();
  for (var term = part * SLICES + thread.y; term < dispatch.terms; term += result_length(group.z) * SLICES) {
    let item = group.z + term % dispatch.repeats * dispatch.result.items;
    let row = term / dispatch.repeats;
    if (present && row < source_length(item)) { sum += summand(item, row, quad); }
  }
  partial[thread.y * WIDTH + thread.x] = sum;
  workgroupBarrier();
  if (thread.y == 0u && present) {
    for (var i = 1u; i < SLICES; i++) { sum += partial[i * WIDTH + thread.x]; }
    store(group.z, part, quad, sum);
  }
}
