use lagrangian::lagrangian;

fn main() {
    lagrangian! {
        T = dot(x)^2/2
        V = x^2/2
    };
}
