// Rounds a row per workgroup to the values that int8 or ternary codes can have.
{{template "row.wgsl" .}}
const LEAST_SCALE = 1e-12;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = dispatch.first_row + group.y;
  let item = group.z;
  if (row >= result_length(item)) { return; }
  let quads = quads_of(dispatch.channels);
  let start = row_start(dispatch.in0, item, row);

  var peaks = vec4f();
  var sum = vec4f();
  for (var quad = thread; quad < quads; quad += THREADS) {
    peaks = max(peaks, abs(in0[start + quad]));
    sum += abs(in0[start + quad]);
  }
  let largest = largest_of(thread, peaks);
  let mean = mean_of(thread, sum);
  let most = f32(dispatch.largest_code);
  let scale = max(select(largest / most, mean, dispatch.largest_code == 1u), LEAST_SCALE);
  for (var quad = thread; quad < quads; quad += THREADS) {
    store(item, row, quad, scale * clamp(round(in0[start + quad] / scale), vec4f(-most), vec4f(most)));
  }
}
