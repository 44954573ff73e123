// The softmax of a row per workgroup, its cross-entropy with the label in1, or
// the gradient of that.
{{template "row.wgsl" .}}
const LOWEST = -3e38f;

fn channels_of(quad: u32) -> vec4u { return vec4u(4u * quad) + LANES; }

fn logits(start: u32, quad: u32) -> vec4f {
  return select(vec4f(LOWEST), in0[start + quad], channels_of(quad) < vec4u(dispatch.source_channels));
}

// Unlike a clamp, this lets a NaN through, by which training knows that it has diverged.
fn weights_of(below_peak: vec4f) -> vec4f { return select(exp(below_peak), vec4f(), below_peak < vec4f(-87.0)); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = dispatch.first_row + group.y;
  let item = group.z;
  if (row >= result_length(item)) { return; }
  let quads = quads_of(dispatch.source_channels);
  let start = row_start(dispatch.in0, item, row);

  var peaks = vec4f(LOWEST);
  for (var quad = thread; quad < quads; quad += THREADS) { peaks = max(peaks, logits(start, quad)); }
  let peak = largest_of(thread, peaks);
  var sum = vec4f();
  for (var quad = thread; quad < quads; quad += THREADS) { sum += weights_of(logits(start, quad) - peak); }
  let total = total_of(thread, sum);

{{- if eq .Operation "softmax"}}
  for (var quad = thread; quad < quads; quad += THREADS) {
    store(item, row, quad, weights_of(logits(start, quad) - peak) / total);
  }
{{- else}}
  let label = bitcast<u32>(in1[row_start(dispatch.in1, item, row)].x); // a negative one wraps to beyond the end
  let counts = label < dispatch.source_channels;

  {{- if eq .Operation "cross_entropy"}}
  if (thread == 0u) {
    let logit = in0[start + min(label / 4u, quads - 1u)][label % 4u];
    store(item, row, 0u, select(vec4f(), vec4f(peak - logit + log(total), 1.0, 0.0, 0.0), counts));
  }
  {{- else}}
  let gradient = in2[row_start(dispatch.in2, item, row)].x;
  for (var quad = thread; quad < quads; quad += THREADS) {
    let excess = weights_of(logits(start, quad) - peak) / total - vec4f(channels_of(quad) == vec4u(label));
    store(item, row, quad, select(vec4f(), excess * gradient, counts));
  }
  {{- end}}
{{- end}}
}
