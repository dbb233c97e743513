use lagrangian::lagrangian;

fn main() {
    lagrangian! { T = dot(x)^2, expect given { cos(x) = 2 }: x = 0 };
}
