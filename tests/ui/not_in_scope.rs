use lagrangian::lagrangian;

fn main() {
    let m = 1.0;
    lagrangian! { T = m/2*dot(x)^2, V = stiffness*x^2 };
}
