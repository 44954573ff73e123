// The gradients of attention, in two passes that store no score. In each, a
// workgroup keeps some rows of one head in registers and meets the other side's
// four at a time. A row is a pair: a query and its result's gradient, or a key
// and its value. PARTS neighbouring threads share one, and add up their products.
//
// The first pass keeps queries, and runs an online softmax as attention.wgsl
// does. It leaves each query's gradient, and after those a quad for each head:
// the peak score, 1 over the sum of weights, and the expected gradient of a weight.
// The second keeps keys, and reads those quads where the first read the result, in in3.
{{template "softmax.wgsl" .}}
{{- $own := "in0"}}{{$ownSecond := "in4"}}{{$other := "in1"}}{{$otherSecond := "in2"}}
{{- if .Keys}}{{$own = "in1"}}{{$ownSecond = "in2"}}{{$other = "in0"}}{{$otherSecond = "in4"}}{{end}}
const PARTS = {{.Parts}}u;
const ROWS = {{.Rows}}u;
const THREADS = ROWS * PARTS;
const BLOCK = {{.BlockRows}}u;

// Where a block of the other side's rows is.
struct Block { item: u32, head: u32, first: u32, last: u32 }

fn stored_first(b: Block, row: u32, quad: u32) -> vec4f {
  return {{$other}}[row_start(dispatch.{{$other}}, b.item, min(b.first + row, b.last)) + b.head * HEAD_QUADS + quad];
}
fn stored_second(b: Block, row: u32, quad: u32) -> vec4f {
  return {{$otherSecond}}[row_start(dispatch.{{$otherSecond}}, b.item, min(b.first + row, b.last)) + b.head * HEAD_QUADS + quad];
}

{{if .Staged -}}
var<workgroup> staged_firsts: array<vec4f, BLOCK * HEAD_QUADS>;
var<workgroup> staged_seconds: array<vec4f, BLOCK * HEAD_QUADS>;

fn stage(b: Block, thread: u32) {
  workgroupBarrier();
  for (var i = thread; i < BLOCK * HEAD_QUADS; i += THREADS) {
    staged_firsts[i] = stored_first(b, i / HEAD_QUADS, i % HEAD_QUADS);
    staged_seconds[i] = stored_second(b, i / HEAD_QUADS, i % HEAD_QUADS);
  }
  workgroupBarrier();
}

fn firsts(b: Block, row: u32, quad: u32) -> mat4x4f { return mat4x4f({{range $k := 4}}staged_firsts[(row + {{$k}}u) * HEAD_QUADS + quad], {{end}}); }
fn seconds(b: Block, row: u32, quad: u32) -> mat4x4f { return mat4x4f({{range $k := 4}}staged_seconds[(row + {{$k}}u) * HEAD_QUADS + quad], {{end}}); }
{{- else -}}
fn firsts(b: Block, row: u32, quad: u32) -> mat4x4f { return mat4x4f({{range $k := 4}}stored_first(b, row + {{$k}}u, quad), {{end}}); }
fn seconds(b: Block, row: u32, quad: u32) -> mat4x4f { return mat4x4f({{range $k := 4}}stored_second(b, row + {{$k}}u, quad), {{end}}); }
{{- end}}

// Adds up the shares of the threads that have one row.
{{- if .Shuffle}}
const_assert PARTS == 4u;
fn joined(thread: u32, share: vec4f) -> vec4f {
  let halves = share + subgroupShuffleXor(share, 1u);
  return halves + subgroupShuffleXor(halves, 2u);
}
{{- else if gt .Parts 1}}
var<workgroup> shares: array<vec4f, THREADS>;
fn joined(thread: u32, share: vec4f) -> vec4f {
  workgroupBarrier();
  shares[thread] = share;
  workgroupBarrier();
  let first = thread - thread % PARTS;
  return {{range $p := .Parts}}{{if $p}} + {{end}}shares[first + {{$p}}u]{{end}};
}
{{- else}}
fn joined(thread: u32, share: vec4f) -> vec4f { return share; }
{{- end}}

// The other side's rows, from x up to but excluding y, that a row meets.
fn partners(row: u32, rows: u32) -> vec2u {
  {{- if .Keys}}
  // Time runs the other way for the queries that see a key.
  return vec2u(rows) - visible(i32(rows) - 1 - i32(row), rows).yx;
  {{- else}}
  return visible(i32(row), rows);
  {{- end}}
}

fn weights_of(below_peak: vec4f) -> vec4f { return vec4f({{range $k := 4}}weight_of(below_peak[{{$k}}]), {{end}}); }

// How scores, in base e, move with their products.
fn slopes_of(scores: vec4f) -> vec4f {
  {{- if .Softcap}}
  let squashed = clamp(scores / ({{.Softcap}}f * LOG2_E), vec4f(-1.0), vec4f(1.0));
  return SCALE / LOG2_E * (1.0 - squashed * squashed);
  {{- else}}
  return vec4f(SCALE / LOG2_E);
  {{- end}}
}

@compute @workgroup_size(THREADS)
fn main(
  @builtin(workgroup_id) group: vec3u,
  {{- if .Shuffle}}
  @builtin(subgroup_id) subgroup: u32, @builtin(subgroup_size) lanes: u32, @builtin(subgroup_invocation_id) lane: u32,
  {{- else}}
  @builtin(local_invocation_index) thread: u32,
  {{- end}}
) {
  let first_row = dispatch.first_row + group.y * ROWS;
  let item = group.z;
  let rows = result_length(item);
  if (first_row >= rows) { return; }
  {{- if .Shuffle}}
  let thread = subgroup * lanes + lane;
  {{- end}}
  let part = thread % PARTS;
  // Threads past the end repeat the last row: they are needed at the barriers.
  let row = min(first_row + thread / PARTS, rows - 1u);
  let span = partners(row, rows);
  let head_start = group.x * HEAD_QUADS;

  // Quads past the end of a head are zero, and are not stored.
  {{- range $c := .PartQuads}}
  let present{{$c}} = part + {{$c}}u * PARTS < HEAD_QUADS;
  let quad{{$c}} = min(part + {{$c}}u * PARTS, HEAD_QUADS - 1u);
  let first{{$c}} = select(vec4f(), {{$own}}[row_start(dispatch.{{$own}}, item, row) + head_start + quad{{$c}}], present{{$c}});
  let second{{$c}} = select(vec4f(), {{$ownSecond}}[row_start(dispatch.{{$ownSecond}}, item, row) + head_start + quad{{$c}}], present{{$c}});
  var first_sum{{$c}} = vec4f();
  {{if $.Keys}}var second_sum{{$c}} = vec4f();{{end}}
  {{- end}}

  {{- if .Keys}}
  let heads = vec2u(group.x, group.x + 1u) * HEADS_PER_KEY_HEAD;
  {{- else}}
  let heads = vec2u(0u, 1u) + group.x / HEADS_PER_KEY_HEAD;
  let results = row_start(dispatch.in3, item, row) + head_start;
  let expected = dot(joined(thread, {{range $c := .PartQuads}}{{if $c}} + {{end}}second{{$c}} * in3[results + quad{{$c}}]{{end}}), vec4f(1.0));
  var peak = 0.5 * HIDDEN;
  var total = 0.0;
  {{- end}}

  let end = partners(first_row + ROWS - 1u, rows).y;
  for (var head = heads.x; head < heads.y; head++) {
    for (var start = partners(first_row, rows).x; start < end; start += BLOCK) {
      let block = Block(item, head, start, rows - 1u);
      {{- if .Staged}}
      stage(block, thread);
      {{- end}}
      for (var other = 0u; other < BLOCK; other += 4u) {
        let products = joined(thread, {{range $c := .PartQuads}}{{if $c}} + {{end}}first{{$c}} * firsts(block, other, quad{{$c}}){{end}});
        let weight_gradients = joined(thread, {{range $c := .PartQuads}}{{if $c}} + {{end}}second{{$c}} * seconds(block, other, quad{{$c}}){{end}});
        let scores = vec4f({{range $k := 4}}score(SCALE * products[{{$k}}], start + other + {{$k}}u, span), {{end}});

        {{- if .Keys}}
        let facts = transpose(mat4x4f({{range $k := 4}}in3[row_start(dispatch.in3, item, min(start + other + {{$k}}u, rows - 1u)) + head], {{end}}));
        let weights = weights_of(scores - facts[0]) * facts[1];
        let gradients = weights * (weight_gradients - facts[2]) * slopes_of(scores);
        {{- range $c := .PartQuads}}
        first_sum{{$c}} += firsts(block, other, quad{{$c}}) * gradients;
        second_sum{{$c}} += seconds(block, other, quad{{$c}}) * weights;
        {{- end}}
        {{- else}}
        let new_peak = max(peak, max(max(scores.x, scores.y), max(scores.z, scores.w)));
        let decay = weight_of(peak - new_peak);
        let weights = weights_of(scores - new_peak);
        let gradients = weights * (weight_gradients - expected) * slopes_of(scores);
        peak = new_peak;
        total = total * decay + dot(weights, vec4f(1.0));
        {{- range $c := .PartQuads}}
        first_sum{{$c}} = first_sum{{$c}} * decay + firsts(block, other, quad{{$c}}) * gradients;
        {{- end}}
        {{- end}}
      }
    }
  }

  if (first_row + thread / PARTS >= rows) { return; }
  {{- range $c := .PartQuads}}
  if (present{{$c}}) {
    {{- if $.Keys}}
    store(item, row, dispatch.query_quads + head_start + quad{{$c}}, first_sum{{$c}});
    store(item, row, dispatch.query_quads + dispatch.key_quads + head_start + quad{{$c}}, second_sum{{$c}});
    {{- else}}
    store(item, row, head_start + quad{{$c}}, first_sum{{$c}} / total);
    {{- end}}
  }
  {{- end}}
  {{- if not .Keys}}
  if (part == 0u) { store(item, row, dispatch.query_quads + group.x, vec4f(peak, 1.0 / total, expected, 0.0)); }
  {{- end}}
}
