use lagrangian::lagrangian;

fn main() {
    let (_k, _n) = (1.0, 3);
    lagrangian! { T = dot(x)^2, V = if x > 0 { k*x^2 } else { 0 } };
    lagrangian! { T = dot(x)^2, V = |x| k*x*x };
    lagrangian! { T = dot(x)^2, let f = |a, b| a*b };
    lagrangian! { coords { x[1...n] } T = dot(x1)^2 };
    lagrangian! { const N = N, coords { x[1...N] } T = dot(x1)^2 };
}
