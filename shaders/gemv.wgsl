// A product with very few rows, which is bound by reading the weights. A
// workgroup takes one row and ACROSS quads of a panel, and splits the inputs into
// SLICES so that the device has enough to do.

const ACROSS = {{.Across}}u;
const SLICES = {{.Slices}}u;
const THREADS = ACROSS * SLICES;
const PANEL_GROUPS = PANEL_QUADS / ACROSS;

var<workgroup> partial: array<vec4f, THREADS>;
{{- $norm := .Matrix.Normalizes}}
{{- if $norm}}
// An RMS norm's scale can wait until the sum is known, and its squares be summed alongside.
var<workgroup> partial_squares: array<f32, THREADS>;
{{- end}}

@compute @workgroup_size(THREADS)
fn main(
  @builtin(workgroup_id) group: vec3u,
  {{- if .Shuffle}}
  @builtin(subgroup_id) subgroup: u32, @builtin(subgroup_size) lanes: u32, @builtin(subgroup_invocation_id) lane: u32,
  {{- else}}
  @builtin(local_invocation_index) thread: u32,
  {{- end}}
) {
  let row = dispatch.first_row + group.y;
  let item = group.z;
  if (row >= result_length(item)) { return; }
  {{- if .Shuffle}}
  let thread = subgroup * lanes + lane;
  {{- end}}
  let bound_panel = group.x / PANEL_GROUPS;
  let panel = dispatch.first_panel + bound_panel;
  let output_quad = group.x % PANEL_GROUPS * ACROSS + thread % ACROSS;
  let inputs = row_start(dispatch.in0, item, row) + group_start(panel);
  let input_quads = dispatch.input_quads;

  // Two quads at a time, which is one word of int4. A missing second one has zero weights.
  var sum = vec4f();
  {{- if $norm}}
  let gains = row_start(dispatch.in1, item, row);
  var squares = 0.0;
  {{- end}}
  for (var pair = {{if gt .Slices 1}}thread / ACROSS{{else}}0u{{end}}; 2u * pair < input_quads; pair += SLICES) {
    let second = min(2u * pair + 1u, input_quads - 1u);
    var a = in0[inputs + 2u * pair];
    var b = in0[inputs + second];
    {{- if $norm}}
    squares += dot(a, a) + select(0.0, dot(b, b), second > 2u * pair);
    a *= in1[gains + 2u * pair];
    b *= in1[gains + second];
    {{- end}}
    sum += weights(bound_panel, 2u * pair, output_quad) * a + weights(bound_panel, 2u * pair + 1u, output_quad) * b;
  }

  {{- if gt .Slices 1}}
  var summed = ACROSS; // threads this far apart still hold different parts
  {{- if .Shuffle}}
  for (; summed < lanes; summed *= 2u) {
    sum += subgroupShuffleXor(sum, summed);
    {{- if $norm}}
    squares += subgroupShuffleXor(squares, summed);
    {{- end}}
  }
  {{- end}}
  partial[thread] = sum;
  {{- if $norm}}
  partial_squares[thread] = squares;
  {{- end}}
  workgroupBarrier();
  if (thread >= ACROSS) { return; }
  for (var i = thread + summed; i < THREADS; i += summed) {
    sum += partial[i];
    {{- if $norm}}
    squares += partial_squares[i];
    {{- end}}
  }
  {{- end}}
  {{- if $norm}}
  sum *= inverseSqrt(squares / {{$norm}}.0 + {{.Matrix.Epsilon}}f);
  {{- end}}
  store_from_panel(item, row, panel, output_quad, sum);
}
