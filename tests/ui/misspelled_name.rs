use lagrangian::lagrangian;

lagrangian! { struct Spring; params { mass = 1, k = 4 } T = maas/2*dot(x)^2, V = k*x^2 }

fn main() {
    lagrangian::System::simulate(&Spring { k: 2.0, ..Default::default() }).until(1.0).unwrap();
}
