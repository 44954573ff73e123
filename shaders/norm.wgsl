// Normalises a row per workgroup, or finds the gradient of that row from the result's, in1.
{{template "row.wgsl" .}}
const EPSILON = {{.Epsilon}}f;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = dispatch.first_row + group.y;
  let item = group.z;
  if (row >= result_length(item)) { return; }
  let quads = quads_of(dispatch.channels);
  let start = row_start(dispatch.in0, item, row);

{{- if ne .Kind "rms"}}
  var sum = vec4f();
  for (var quad = thread; quad < quads; quad += THREADS) { sum += in0[start + quad]; }
  let mean = mean_of(thread, sum);
{{- end}}
  let centre = {{if eq .Kind "layer"}}mean{{else}}0.0{{end}};

{{- if eq .Kind "mean"}}
  let scale = 1.0 / (mean + EPSILON);
{{- else}}
  // A second pass, because E[x²] − mean² cancels when the mean is large.
  var squares = vec4f();
  for (var quad = thread; quad < quads; quad += THREADS) {
    let deviation = within_channels(quad, in0[start + quad] - centre);
    squares += deviation * deviation;
  }
  let scale = inverseSqrt(mean_of(thread, squares) + EPSILON);
{{- end}}
{{- if .Gradient}}

  let gradients = row_start(dispatch.in1, item, row);
  var products = vec4f();
  var plain = vec4f();
  for (var quad = thread; quad < quads; quad += THREADS) {
    products += in1[gradients + quad] * (in0[start + quad] - centre);
    plain += in1[gradients + quad];
  }
  let along = mean_of(thread, products) * scale;
  let drift = {{if eq .Kind "layer"}}mean_of(thread, plain){{else}}0.0{{end}};
  for (var quad = thread; quad < quads; quad += THREADS) {
    // This is how the divisor moves with the input.
    let direction = {{if eq .Kind "mean"}}vec4f(1.0){{else}}(in0[start + quad] - centre) * scale{{end}};
    store(item, row, quad, (in1[gradients + quad] - drift - direction * along) * scale);
  }
{{- else}}

  for (var quad = thread; quad < quads; quad += THREADS) {
    store(item, row, quad, (in0[start + quad] - centre) * scale);
  }
{{- end}}
}
