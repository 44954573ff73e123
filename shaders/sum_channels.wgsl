// Adds up a row per workgroup.
{{template "row.wgsl" .}}
{{- template "summand.wgsl" .}}
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = dispatch.first_row + group.y;
  let item = group.z;
  if (row >= result_length(item)) { return; }
  var sum = vec4f();
  for (var quad = thread; quad < quads_of(dispatch.source_channels); quad += THREADS) { sum += summand(item, row, quad); }
  let total = total_of(thread, sum);
  if (thread == 0u) { store(item, row, 0u, vec4f(total)); }
}
