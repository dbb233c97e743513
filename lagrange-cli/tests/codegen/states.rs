//! First-order states in generated code, against closed forms.

use crate::common::{has, json, shell};
use crate::{STRICT, workshop};

/// With y = x held, both fall at 2 and the multiplier is 2. So z = 3 exp(-t), W = 1 + 2 t - t^3/3 and x = -t^2.
const MODEL: &str = "coords { x, y }, states { z, W }, inputs { u }, T = (dot(x)^2 + dot(y)^2)/2, V = 4*x, \
    constraint x = y, rate z = u - z, rate W = lambda + x, output slope = dot(z) + W, initial { z = 3, W = 1 }";

fn assert_probe(language: &str, out: &str, command: &str) {
    let folder = workshop();
    json(folder.path(), &["codegen", "-e", MODEL, "--lang", language, "--out", out]);
    let mut jacobian = [[0.0; 6]; 6];
    (jacobian[0][2], jacobian[1][3], jacobian[4][4], jacobian[5][0]) = (1.0, 1.0, -1.0, 1.0);
    let t: f64 = 0.05;
    let want = [
        &[0.0, 0.0, 0.0, 0.0, 3.0, 1.0][..],
        &[0.0, 0.0, -2.0, -2.0, -3.0, 2.0],
        &[2.0, 0.0, -2.0],
        jacobian.as_flattened(),
        &[-t * t, -t * t, -2.0 * t, -2.0 * t, 3.0 * (-t).exp(), 1.0 + 2.0 * t - t.powi(3) / 3.0],
    ]
    .concat();
    let got: Vec<f64> = shell(folder.path(), command).split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert!(got.len() == want.len() && got.iter().zip(&want).all(|(got, want)| (got - want).abs() < 1e-9), "{got:?}");
}

#[test]
fn c_carries_states() {
    if has("gcc", "gcc --version") {
        assert_probe("c", "m.c", &format!("grep -q M_X_W m.h && gcc -std=c99 {STRICT} probe.c m.c -lm && ./a.out"));
    }
}

#[test]
fn rust_carries_states() {
    assert_probe("rust", "m.rs", "cp probe.rs.in probe.rs && rustc --edition 2024 -D warnings probe.rs && ./probe");
}

#[test]
fn python_carries_states() {
    if has("Python with SciPy", "python3 -c 'import scipy'") {
        let by_input = "python3 -B -c 'import m; assert m.jacobians(0, m.initial())[1][m.X_z, m.U_u] == 1'";
        assert_probe("python", "m.py", &format!("{by_input} && python3 -B -W error probe.py"));
    }
}
