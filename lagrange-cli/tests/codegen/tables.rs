//! Tables and switches in generated code, against closed forms.

use crate::common::{has, json, shell};
use crate::{STRICT, workshop};

/// The spline through a cubic is that cubic, so the force is 3 x^2 - x^3/x - 2 x^2 + 2 = 2 wherever x > 0.
const MODEL: &str = "table f = \"cube.csv\", table g = \"cube.csv\" linear, coords { x }, T = dot(x)^2/2, V = -f(x), \
    force x = if(x > 0, -f(x)/x - 2*x^2, sqrt(-x)) + mod(-1 - floor(x), 4), output chord = g(x) + wrap(x + 4*pi), initial { x = 1.5 }";

fn assert_probe(language: &str, out: &str, command: &str) {
    let folder = workshop();
    std::fs::write(folder.path().join("cube.csv"), "x;y\n0;0\n0,5;0,125\n1;1\n2;8\n4;64\n").unwrap();
    json(folder.path(), &["codegen", "-e", MODEL, "--lang", language, "--out", out]);
    let want = [1.5, 0.0, 0.0, 2.0, -3.375, 6.0, 0.0, 1.0, 0.0, 0.0, 1.5025, 0.1];
    let got: Vec<f64> = shell(folder.path(), command).split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert!(got.len() == want.len() && got.iter().zip(&want).all(|(got, want)| (got - want).abs() < 1e-9), "{got:?}");
}

#[test]
fn c_has_tables_and_switches() {
    if has("gcc", "gcc --version") {
        assert_probe("c", "m.c", &format!("gcc -std=c99 {STRICT} probe.c m.c -lm && ./a.out"));
    }
}

#[test]
fn rust_has_tables_and_switches() {
    assert_probe("rust", "m.rs", "cp probe.rs.in probe.rs && rustc --edition 2024 -D warnings probe.rs && ./probe");
}

#[test]
fn python_has_tables_and_switches() {
    if has("Python with SciPy", "python3 -c 'import scipy'") {
        assert_probe("python", "m.py", "python3 -B -W error probe.py");
    }
}
