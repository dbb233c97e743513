use lagrangian::lagrangian;

lagrangian! { struct Spring; params { m = 1, k = 4 } T = m/2*dot(x)^2, V = k/2m*x^2, force x = drag }

fn main() {
    let _speed: f64 = lagrangian! { T = dot(x)^2 +, force x = x(0) }.speed();
}
