
// Exponents are clamped, and tanh() is avoided: some drivers turn an overflow
// in either into NaN.

fn sigmoid(x: vec4f) -> vec4f { return 1.0 / (1.0 + exp(clamp(-x, vec4f(-60.0), vec4f(60.0)))); }

// Near zero, a series keeps the digits that the subtraction would lose.
fn safe_tanh(x: vec4f) -> vec4f {
  let s = x * x;
  let series = x * (1.0 + s * (-1.0 / 3.0 + s * (2.0 / 15.0 - s * (17.0 / 315.0))));
  return select(series, 2.0 * sigmoid(2.0 * x) - 1.0, abs(x) > vec4f(0.2));
}

fn leaky_relu(x: vec4f, slope: f32) -> vec4f { return max(x, slope * x); }

fn squared_relu(x: vec4f) -> vec4f { return x * max(x, vec4f()); }

fn reciprocal(x: vec4f, least: f32) -> vec4f { return 1.0 / max(x, vec4f(least)); }

fn silu(x: vec4f) -> vec4f { return x * sigmoid(x); }

fn gelu_tanh(x: vec4f) -> vec4f { return x * sigmoid(1.5957691216 * x * (1.0 + 0.044715 * x * x)); }

fn bell(x: vec4f) -> vec4f { return exp(max(-0.5 * x * x, vec4f(-60.0))); }

// erfc(|x|/√2) over bell(x), from Abramowitz and Stegun 7.1.26.
fn tail_series(x: vec4f) -> vec4f {
  let t = 1.0 / (1.0 + 0.2316418883 * abs(x));
  return t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
}

// x·Φ(x).
fn gelu(x: vec4f) -> vec4f { return max(x, vec4f()) - 0.5 * abs(x) * tail_series(x) * bell(x); }

// tanh(softplus(x)) = n/(n + 2), where n = eˣ·(eˣ + 2).
fn mish(x: vec4f) -> vec4f {
  let e = exp(clamp(x, vec4f(-60.0), vec4f(20.0)));
  let n = e * (e + 2.0);
  return x * (n / (n + 2.0));
}

