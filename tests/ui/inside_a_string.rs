use lagrangian::lagrangian;

fn main() {
    lagrangian! { T = r"$\frak12 \dot x^2$" };
}
