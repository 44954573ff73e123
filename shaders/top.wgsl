// Ranks the channels of an item's one row, in a workgroup. Each thread offers
// the best of its own channels; after a round, only the winner has to look again.

const CHANNELS = {{.Channels}}u;
const THREADS = {{.Threads}}u;
const BANNED = {{.Banned}}f;
const LOWEST = -3e38f;

struct Entry { score: f32, channel: u32 }

var<workgroup> offers: array<Entry, THREADS>;
var<workgroup> sums: array<vec2f, THREADS>; // a peak, and a sum of exponentials relative to it

fn beats(a: Entry, b: Entry) -> bool { return a.score > b.score || (a.score == b.score && a.channel < b.channel); }

fn joined(a: vec2f, b: vec2f) -> vec2f {
  let peak = max(a.x, b.x);
  return vec2f(peak, a.y * exp(max(a.x - peak, -80.0)) + b.y * exp(max(b.x - peak, -80.0)));
}

// The best of a thread's channels among those that rank after the last winner.
fn best_after(last: Entry, thread: u32, values: u32, penalties: u32) -> Entry {
  var best = Entry(LOWEST, 0u);
  for (var quad = thread; quad < quads_of(CHANNELS); quad += THREADS) {
    let value = in0[values + quad];
    let penalty = in1[penalties + quad];
    let banned = penalty == vec4f();
    // Division may be inexact, even by one.
    let divided = select(value / select(penalty, vec4f(1.0), banned), value, penalty == vec4f(1.0));
    let scores = select(select(divided, value * penalty, value < vec4f()), vec4f(BANNED), banned);
    for (var lane = 0u; lane < 4u; lane++) {
      let entry = Entry(scores[lane], 4u * quad + lane);
      if (entry.channel < CHANNELS && beats(last, entry) && beats(entry, best)) { best = entry; }
    }
  }
  return best;
}

fn own_sum(thread: u32, values: u32) -> vec2f {
  var sum = vec2f(BANNED, 0.0);
  for (var quad = thread; quad < quads_of(CHANNELS); quad += THREADS) {
    let present = vec4u(4u * quad) + LANES < vec4u(CHANNELS);
    let value = select(vec4f(BANNED), in0[values + quad], present);
    let peak = max(max(value.x, value.y), max(value.z, value.w));
    sum = joined(sum, vec2f(peak, dot(exp(max(value - peak, vec4f(-80.0))), vec4f(1.0))));
  }
  return sum;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let item = group.z;
  let values = row_start(dispatch.in0, item, 0u);
  let penalties = row_start(dispatch.in1, item, 0u);

  sums[thread] = own_sum(thread, values);
  for (var reach = THREADS / 2u; reach > 0u; reach /= 2u) {
    workgroupBarrier();
    if (thread < reach) { sums[thread] = joined(sums[thread], sums[thread + reach]); }
  }

  var own = best_after(Entry(-LOWEST, 0u), thread, values, penalties);
  for (var rank = 0u; rank < result_length(item); rank++) {
    offers[thread] = own;
    for (var reach = THREADS / 2u; reach > 0u; reach /= 2u) {
      workgroupBarrier();
      if (thread < reach && beats(offers[thread + reach], offers[thread])) { offers[thread] = offers[thread + reach]; }
    }
    workgroupBarrier();
    let winner = offers[0];
    if (thread == winner.channel / 4u % THREADS) {
      let value = in0[values + winner.channel / 4u][winner.channel % 4u];
      store(item, rank, 0u, vec4f(f32(winner.channel), winner.score, value - sums[0].x - log(sums[0].y), 0.0));
      own = best_after(winner, thread, values, penalties);
    }
    workgroupBarrier();
  }
}
