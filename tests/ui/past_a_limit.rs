use lagrangian::lagrangian;

fn main() {
    lagrangian! { T = dot(x)^2, V = (x + 1)^1000000 };
    lagrangian! { const N = 1000000000, coords { x[1...N] } T = dot(x1)^2 };
}
