//! The generated `initial` for other parameters than the defaults, against closed forms.

use crate::common::{has, json, shell};
use crate::{STRICT, workshop};
use std::f64::consts::PI;

/// Values of the parameters, and the start that they give. An empty one is a failure.
type Row = (Vec<f64>, Vec<f64>);

const LINE: &str = "coords { x }, T = dot(x)^2/2";
const PLANE: &str = "coords { x, y }, T = (dot(x)^2 + dot(y)^2)/2";

fn rows<const N: usize>(values: [f64; N], start: impl Fn(f64) -> Vec<f64>) -> Vec<Row> {
    values.map(|value| (vec![value], start(value))).into()
}

/// Models whose numbers also fit single precision.
fn plain_cases() -> Vec<(String, Vec<Row>)> {
    let spring = "V = x^2/2, initial { x ~= 1, dot(x) = 1, T + V = E }";
    let rod = "V = y, constraint x^2 + y^2 = 1, initial { x = 0.6, y ~= -1, dot(x) ~= 1, T + V = E }";
    let swing = |energy: f64| (2.0 * (energy + 0.8)).sqrt();
    vec![
        (
            format!("{LINE}, params {{ E = 1 }}, {spring}"),
            rows([1.0, 5.0, 0.625, 1e6, 0.25], |e| if e < 0.5 { vec![] } else { vec![(2.0 * e - 1.0).sqrt(), 1.0] }),
        ),
        (
            format!("{PLANE}, params {{ E = 0 }}, {rod}"),
            rows([0.0, 7.0], |e| vec![0.6, -0.8, 0.8 * swing(e), 0.6 * swing(e)]),
        ),
        // A guess follows the parameters, and one halfway between two solutions chooses neither.
        (
            format!("{LINE}, params {{ a = 1 }}, initial {{ x ~= a, x^2 = 4 }}"),
            rows([1.0, -1.0, 0.0], |a| if a == 0.0 { vec![] } else { vec![2.0 * a, 0.0] }),
        ),
        // The guessed entry moves alone for as long as it can.
        (
            format!("{PLANE}, params {{ a = 0.5 }}, initial {{ x ~= 0, x^2 + 2*x + y = a }}"),
            rows([3.0, 8.0], |a| vec![(1.0 + a).sqrt() - 1.0, 0.0, 0.0, 0.0]),
        ),
        // Newton's first step from this guess leads to a farther solution.
        (
            format!("{LINE}, params {{ a = 0.9 }}, initial {{ x ~= 1.5, sin(x) = a }}"),
            rows([0.5, 0.1, -0.5], |a| vec![a.asin(), 0.0]),
        ),
        // The normal of the parabola at (a, a^2) passes through the guess.
        (
            format!("{PLANE}, params {{ a = 1 }}, constraint y = x^2, initial {{ x ~= a + 2*a*3, y ~= a^2 - 3 }}"),
            rows([1.0, 2.0, -0.5], |a| vec![a, a * a, 0.0, 0.0]),
        ),
        // At rest this equation has neither a size nor a slope.
        (format!("{LINE}, params {{ a = 1 }}, initial {{ x = a, T = 0 }}"), rows([2.0], |a| vec![a, 0.0])),
        // A floor lifts an entry that is left out, and only where it must.
        (
            format!("{PLANE}, params {{ a = -1 }}, V = -y, constraint y >= a"),
            rows([-1.0, 2.0], |a| vec![0.0, a.max(0.0), 0.0, 0.0]),
        ),
        (
            format!("{PLANE}, params {{ a = -1 }}, V = -y, constraint y >= x, initial {{ dot(x) = a }}"),
            rows([-1.0, 2.0], |a| vec![0.0, 0.0, a, a.max(0.0)]),
        ),
        (
            format!(
                "{LINE}, states {{ i, w }}, params {{ a = 1 }}, rate i = a - 2*i + x, rate w = i, initial {{ x = 1, dot(i) = 0 }}"
            ),
            rows([1.0, 5.0], |a| vec![1.0, 0.0, (a + 1.0) / 2.0, 0.0]),
        ),
    ]
}

fn demanding_cases() -> Vec<(String, Vec<Row>)> {
    let sizes = [1.0, 1e-9, 1e-20, 1e9, 1e20];
    let twice = "constraint x^2 + y^2 = l^2, constraint sqrt(x^2 + y^2) = l";
    vec![
        (
            format!("{LINE}, params {{ l = 2 }}, initial {{ x ~= 1, x^2 = l^2 }}"),
            rows([1.0, 1e-9, 1e-20, 1e8], |l| vec![l, 0.0]),
        ),
        (format!("{LINE}, params {{ l = 0 }}, initial {{ x ~= 1, x^2 = -l^2 }}"), rows(sizes, |_| vec![])),
        (
            format!("{PLANE}, params {{ l = 1 }}, {twice}, initial {{ x ~= 3*l, y ~= -4*l, dot(x) = 4*l }}"),
            rows(sizes, |l| vec![0.6 * l, -0.8 * l, 4.0 * l, 3.0 * l]),
        ),
        (
            format!("{PLANE}, params {{ l = 1 }}, constraint x^2 + y^2 = l^2, initial {{ x = 0.6, y = 0.8 }}"),
            rows([1.0, 1.001], |l| if l == 1.0 { vec![0.6, 0.8, 0.0, 0.0] } else { vec![] }),
        ),
        (
            format!("{PLANE}, params {{ l = 1 }}, constraint x^2 + y^2 = l^2, initial {{ x = l, y = 2*l }}"),
            rows(sizes, |_| vec![]),
        ),
        (
            format!("{PLANE}, params {{ a = 1 }}, constraint y = sin(x), initial {{ x = a*pi, y = 0, dot(x) = 1 }}"),
            rows([1.0, 3.0], |a| vec![a * PI, 0.0, 1.0, -1.0]),
        ),
    ]
}

/// `options` follow `codegen`. Each entry must be within `tolerance` of the start's largest.
fn compare(cases: Vec<(String, Vec<Row>)>, options: &str, build: &str, run: &str, tolerance: f64) {
    let (folder, mut failures) = (workshop(), String::new());
    for (model, rows) in cases {
        json(folder.path(), &["codegen", "-e", &model].into_iter().chain(options.split(' ')).collect::<Vec<_>>());
        shell(folder.path(), build);
        for (parameters, want) in rows {
            let arguments: String = parameters.iter().map(|value| format!(" {value:e}")).collect();
            let printed = shell(folder.path(), &format!("{run}{arguments}"));
            let got: Vec<f64> = printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
            let allowed = tolerance * want.iter().fold(0.0, |largest, value| value.abs().max(largest));
            if got.len() != want.len() || !got.iter().zip(&want).all(|(got, want)| (got - want).abs() <= allowed) {
                failures += &format!("\n{model}\n  for{arguments}: {got:?}, not {want:?}");
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn all_cases() -> Vec<(String, Vec<Row>)> {
    [plain_cases(), demanding_cases()].concat()
}

#[test]
fn c_follows_the_plan() {
    if has("gcc", "gcc --version") {
        let build = |real: &str| format!("gcc -std=c99 {STRICT} -DREAL={real} start.c m.c -lm");
        compare(all_cases(), "--lang c --out m.c", &build("double"), "./a.out", 1e-12);
        compare(plain_cases(), "--lang c --single --out m.c", &build("float"), "./a.out", 1e-5);
    }
}

#[test]
fn rust_follows_the_plan() {
    let build = "cp start.rs.in start.rs && rustc --edition 2021 -D warnings start.rs";
    compare(all_cases(), "--lang rust --out m.rs", build, "./start", 1e-12);
}

#[test]
fn python_follows_the_plan() {
    if has("Python with NumPy", "python3 -c 'import numpy'") {
        compare(all_cases(), "--lang python --out m.py", "true", "python3 -B -W error start.py", 1e-12);
    }
}
