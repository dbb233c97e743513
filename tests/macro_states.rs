//! First-order states in the macro.

use lagrangian::{System, lagrangian};

#[test]
fn the_macro_reads_states_and_takes_none_for_a_parameter() {
    let rate = 2.0;
    let filters = lagrangian! {
        states { z[1...2] },
        T = dot(x)^2/2,
        rate z1 = -rate*z1,
        rate z[2] = dot(z1) + rate*z1,
        expect z2 = const,
    };
    assert!(filters.equations().to_string().contains("dot(z1) = -rate*z1"));
}
