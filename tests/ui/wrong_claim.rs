use lagrangian::lagrangian;

fn main() {
    let (m, l, g) = (1.0, 2.0, 9.81);
    lagrangian! { T = m/2*l^2*dot(phi)^2, V = -m*g*l*cos(phi), expect ddot(phi) = -g/l*cos(phi) };
}
