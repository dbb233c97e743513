//! The functions of generated code, which is compiled and run.

use crate::common::{has, json, numbers, shell};
use crate::{ROD, assert_agrees, call};
use serde_json::json;
use std::fs::write;

/// With y = x/2 held, (m + m/4) a = u + t - k x, and the multiplier is m a/2. The parameters are not in
/// alphabetical order.
const CART: &str = "coords { x, y }, params { m = 2, k = 8 }, inputs { u }, T = m/2*(dot(x)^2 + dot(y)^2), \
    V = k/2*x^2, force x = u + t, constraint y = x/2, output z = k*y + u, initial { x = m }";

/// The program prints the defaults, then each function for m = 4, k = 3, u = 15, t = 1 and x = (2, 1, 6, 3).
fn assert_cart(language: &str, out: &str, (file, program): (&str, &str), command: &str) {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &call(&format!("codegen --lang {language} --name cart --out {out}"), CART));
    write(folder.path().join(file), program).unwrap();
    let printed = shell(folder.path(), command);
    let want = json!({
        "defaults": [2, 8],
        "initial": [4, 2, 0, 0],
        "rhs": [6, 3, 2, 1],
        "A": [[0, 0, 1, 0], [0, 0, 0, 1], [-0.6, 0, 0, 0], [-0.3, 0, 0, 0]],
        "B": [0, 0, 0.2, 0.1],
        "multipliers": [4],
        "energy": 96,
        "outputs": [18],
        "mass_matrix": [[4, 0], [0, 4]],
        "forcing": [10, 0],
        "inverse_dynamics for (5, 7)": [10, 28],
    });
    let got = printed.split_whitespace().map(|word| word.parse::<f64>().unwrap()).collect();
    assert_agrees(&got, numbers(&want).into());
}

#[test]
fn c_has_the_promised_signatures_and_takes_parameters_at_run_time() {
    let program = r#"#include "other.h"
        #include <stdio.h>
        int cart_rhs(double t, const double *x, const double *u, const double *p, double *dx);
        int cart_jacobian(double t, const double *x, const double *u, const double *p, double *A, double *B);
        int cart_multipliers(double t, const double *x, const double *u, const double *p, double *lambda);
        int cart_step(double t, double h, double *x, const double *u, const double *p);
        extern const double cart_default_params[];
        #define SHOW(call, count) if (call) return 1; for (int i = 0; i < count; i++) printf("%.17g ", out[i]);
        int main(void) {
            double x[] = {2, 1, 6, 3}, u[] = {15}, p[] = {4, 3}, a[] = {5, 7}, out[20];
            printf("%g %g ", cart_default_params[0], cart_default_params[1]);
            SHOW(cart_initial(p, out), 4)
            SHOW(cart_rhs(1, x, u, p, out), 4)
            SHOW(cart_jacobian(1, x, u, p, out, out + 16), 20)
            SHOW(cart_multipliers(1, x, u, p, out), 1)
            SHOW(cart_energy(1, x, u, p, out), 1)
            SHOW(cart_outputs(1, x, u, p, out), 1)
            SHOW(cart_mass_matrix(1, x, u, p, out), 4)
            SHOW(cart_forcing(1, x, u, p, out), 2)
            SHOW(cart_inverse_dynamics(1, x, a, u, p, out), 2)
        }"#;
    if has("gcc", "gcc --version") {
        assert_cart("c", "other.c", ("main.c", program), "gcc -Werror main.c other.c -lm && ./a.out");
    }
}

#[test]
fn rust_has_the_same_functions_over_arrays() {
    let program = r#"mod cart;
        fn main() -> Result<(), cart::Singular> {
            let (x, u, p) = (&[2.0, 1.0, 6.0, 3.0], &[15.0], &[4.0, 3.0]);
            let (a, b) = cart::jacobian(1.0, x, u, p)?;
            let all = [
                &cart::DEFAULT_PARAMS[..], &cart::initial(p)?, &cart::rhs(1.0, x, u, p)?, a.as_flattened(),
                b.as_flattened(), &cart::multipliers(1.0, x, u, p)?, &[cart::energy(1.0, x, u, p)?],
                &cart::outputs(1.0, x, u, p)?, cart::mass_matrix(1.0, x, u, p)?.as_flattened(),
                &cart::forcing(1.0, x, u, p)?, &cart::inverse_dynamics(1.0, x, &[5.0, 7.0], u, p)?,
            ].concat();
            Ok(all.iter().for_each(|value| println!("{value}")))
        }"#;
    assert_cart("rust", "cart.rs", ("main.rs", program), "rustc --edition 2024 main.rs && ./main");
}

#[test]
fn python_needs_scipy_only_to_simulate() {
    let program = "import sys; sys.modules['scipy'] = None; import cart as c, numpy as np
x, k = [2, 1, 6, 3], dict(u=[15], p=[4, 3])
parts = [c.DEFAULT_PARAMS, c.initial(k['p']), c.rhs(1, x, **k), c.jacobian(1, x, **k), c.jacobians(1, x, **k)[1]]
parts += [f(1, x, **k) for f in (c.multipliers, c.energy, c.outputs, c.mass_matrix, c.forcing)]
print(*np.concatenate([np.ravel(part) for part in parts]), *c.inverse_dynamics(1, x, [5, 7], **k))";
    if has("Python with NumPy", "python3 -c 'import numpy'") {
        assert_cart("python", "cart.py", ("main.py", program), "python3 main.py");
    }
}

#[test]
fn the_c_step_is_of_fourth_order_stays_on_the_constraints_and_allocates_nothing() {
    // Without gravity the bob circles at unit speed. The errors at t = 2 are for 20 steps and for 40.
    let program = r#"#include "m.h"
        #include <math.h>
        #include <stdio.h>
        int main(void) {
            for (int n = 20; n <= 40; n *= 2) {
                double x[] = {1, 0, 0, 1}, g = 0;
                for (int i = 0; i < n; i++) if (m_step(i * 2.0 / n, 2.0 / n, x, NULL, &g)) return 1;
                printf("%g %g ", hypot(x[0] - cos(2), x[1] - sin(2)),
                    fabs(hypot(x[0], x[1]) - 1) + fabs(x[0] * x[2] + x[1] * x[3]));
            }
        }"#;
    if has("gcc", "gcc --version") {
        let folder = tempfile::tempdir().unwrap();
        json(folder.path(), &call("codegen --lang c --out m.c", ROD));
        write(folder.path().join("main.c"), program).unwrap();
        let needed = shell(folder.path(), "gcc -c m.c && nm -u m.o");
        assert!(!needed.contains("alloc") && !needed.contains("free"), "{needed}");
        let printed = shell(folder.path(), "gcc main.c m.o -lm && ./a.out");
        let got: Vec<f64> = printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
        assert!(((got[0] / got[2]).log2() - 4.0).abs() < 0.3 && got[1].max(got[3]) < 1e-14, "{printed}");
    }
}
