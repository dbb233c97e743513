//! Generated code, compiled and held against the library.

#[path = "../common/mod.rs"]
mod common;

mod controllers;
mod pulses;
mod starts;
mod states;
mod tables;

use common::{has, json, lagrange, numbers, root, shell};
use std::path::Path;

/// Every example that `step` can follow, without friction or a table's corners, and models that are awkward for generated code.
fn models() -> Vec<String> {
    let examples = root().join("examples/models").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let examples = examples.filter(|path| {
        path.extension().unwrap() == "lag"
            && !["\nfriction ", "\ntable "].iter().any(|word| std::fs::read_to_string(path).unwrap().contains(word))
    });
    let awkward = [
        "awkward/keyword_names",
        "awkward/trammel",
        "friction/ring_by_force",
        "awkward/said_twice",
        "awkward/speck_on_a_rod",
        "features/guess_and_energy",
        "systems/every_function",
    ];
    let files = examples.chain(awkward.map(|name| root().join(format!("lagrange-cli/tests/reference/{name}.lag"))));
    let hostile =
        "# */ #error ??/\\\n# \"\"\" \u{202e} noqa: {{name}}\nL = dot(x)*dot(y) - x*y, initial { x = 1 }".to_owned();
    // At y = 900, cosh and sinh overflow.
    let hyperbolic = "T = (dot(x)^2 + dot(y)^2)/2, initial { x = 0.4, y = 900 }, \
        V = asinh(x) + acosh(2 + x) + atanh(x) + coth(1 + x) + sech(x) + csch(2 - x) + sech(y) + csch(y) + coth(y)";
    files.map(|path| std::fs::read_to_string(path).unwrap()).chain([hostile, hyperbolic.into()]).collect()
}

/// A new folder with the programs that call generated code.
fn workshop() -> tempfile::TempDir {
    let (folder, programs) = (tempfile::tempdir().unwrap(), root().join("lagrange-cli/tests/programs"));
    shell(folder.path(), &format!("cp '{}'/* .", programs.display()));
    folder
}

/// Generates each model as `out`, and compares what `command` then prints.
fn compare(language: &str, out: &str, command: &str) {
    let folder = workshop();
    let here = folder.path();
    for model in models() {
        let run = |arguments: &[&str]| json(here, &[arguments, &["-e", &model]].concat());
        run(&["codegen", "--lang", language, "--out", out]);
        let (at, linear, end) = (run(&["eval"]), run(&["linearize"]), run(&["simulate", "--until", "0.05"]));
        let state = numbers(&at["state"]);
        let parts =
            [&at["accelerations"], &at["multipliers"], &at["energy"], &at["outputs"], &linear["A"], &end["state"]];
        let expected =
            [state.clone(), state[state.len() / 2..].into(), parts.into_iter().flat_map(numbers).collect()].concat();
        let printed: Vec<f64> =
            shell(here, command).split_whitespace().map(|word| word.parse().unwrap_or(f64::NAN)).collect();
        assert_eq!(printed.len(), expected.len(), "{model}");
        for (k, (got, want)) in printed.iter().zip(&expected).enumerate() {
            assert!((got - want).abs() < 1e-8 * (1.0 + want.abs()), "value {k} is {got}, not {want}, for\n{model}");
        }
    }
}

const STRICT: &str = "-Wall -Wextra -Werror -pedantic";

#[test]
fn c_matches_the_library() {
    if has("gcc and g++", "gcc --version && g++ --version") {
        compare(
            "c",
            "m.c",
            &format!("g++ {STRICT} -fsyntax-only -x c++ m.c && gcc -std=c99 {STRICT} probe.c m.c -lm && ./a.out"),
        );
    }
}

#[test]
fn rust_matches_the_library() {
    if has("clippy", "clippy-driver --version") {
        compare(
            "rust",
            "m.rs",
            "cp probe.rs.in probe.rs && clippy-driver --edition 2024 -D warnings probe.rs && ./probe",
        );
    }
}

#[test]
fn python_matches_the_library() {
    if has("Python with SciPy and ruff", "python3 -c 'import scipy' && ruff --version") {
        compare("python", "m.py", "ruff check --quiet --no-cache m.py && python3 -B -W error probe.py");
    }
}

#[test]
fn rust_builds_without_the_standard_library() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["codegen", "four_bar", "--lang", "rust", "--no-std", "--single", "--out", "m.rs"]);
    let deps = Path::new(env!("CARGO_BIN_EXE_lagrange")).with_file_name("deps");
    let libm = format!("$(ls -t '{}'/liblibm-*.rlib | head -n 1)", deps.display());
    shell(
        folder.path(),
        &format!(
            "echo '#![no_std] mod m;' > lib.rs && rustc --edition 2024 -D warnings --crate-type lib --extern libm={libm} lib.rs"
        ),
    );
}

#[test]
fn single_precision_builds_for_a_cortex_m4() {
    let folder = workshop();
    for model in models().iter().filter(|_| has("arm-none-eabi-gcc", "arm-none-eabi-gcc --version")) {
        json(folder.path(), &["codegen", "-e", model, "--lang", "c", "--single", "--out", "m.c"]);
        let flags = "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -std=c99 -O1 -Wdouble-promotion";
        let needed =
            shell(folder.path(), &format!("arm-none-eabi-gcc {flags} {STRICT} -c m.c && arm-none-eabi-nm -u -j m.o"));
        assert!(
            needed
                .lines()
                .all(|symbol| symbol.ends_with('f') && !symbol.starts_with("__") || symbol.starts_with("mem")),
            "{needed}"
        );
    }
}

#[test]
fn c_drives_cvode() {
    let folder = tempfile::tempdir().unwrap();
    if has("SUNDIALS", "echo '#include <cvode/cvode.h>' | gcc -fsyntax-only -x c -") {
        json(folder.path(), &["codegen", "spring_pendulum", "--lang", "c", "--out", "m.c"]);
        let build = format!(
            "gcc -I. '{}/tests/programs/cvode.c' m.c -lsundials_cvode -lm && ./a.out",
            env!("CARGO_MANIFEST_DIR")
        );
        let printed: Vec<f64> =
            shell(folder.path(), &build).split_whitespace().map(|word| word.parse().unwrap()).collect();
        let expected = numbers(&json(folder.path(), &["simulate", "spring_pendulum", "--until", "3"])["state"]);
        assert!(
            printed[0] > 0.0 && expected.iter().enumerate().all(|(i, want)| (printed[i + 1] - want).abs() < 1e-6),
            "{printed:?}"
        );
    }
}

#[test]
fn a_singular_state_gives_a_status() {
    let folder = tempfile::tempdir().unwrap();
    if has("gcc", "gcc --version") {
        json(folder.path(), &["codegen", "top", "--lang", "c", "--out", "m.c"]);
        let main = "int main(void) { double x[6] = {0, 0, 0, 1, 1, 1}, dx[6]; return !m_rhs(0, x, 0, 0, dx); }";
        shell(folder.path(), &format!("echo '{main}' >> m.c && gcc m.c -lm && ./a.out"));
    }
}

#[test]
fn the_same_model_gives_the_same_bytes() {
    let generate = |source: &str| lagrange(&root(), &["codegen", source, "--lang", "rust", "--out", "-"]).stdout;
    assert!(generate("bicycle").len() > 1000 && generate("bicycle") == generate("examples/models/bicycle.lag"));
}

#[test]
fn a_header_of_the_users_own_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |out: &str| lagrange(folder.path(), &["codegen", "cone", "--lang", "c", "--out", out]).status.code();
    std::fs::write(folder.path().join("own.h"), "int mine;").unwrap();
    assert_eq!([generate("own.c"), generate("new.c"), generate("new.c")], [Some(2), Some(0), Some(0)]);
    assert_eq!(std::fs::read_to_string(folder.path().join("own.h")).unwrap(), "int mine;");
}

#[test]
fn python_gives_up_where_friction_sticks() {
    let folder = tempfile::tempdir().unwrap();
    if has("SciPy", "python3 -c 'import scipy'") {
        let block = "T = dot(x)^2/2, force x = -sign(dot(x)), initial { dot(x) = 1 }";
        json(folder.path(), &["codegen", "-e", block, "--lang", "python", "--out", "m.py"]);
        let said = shell(folder.path(), "! python3 -B -c 'import m; m.simulate(5)' 2>&1");
        assert!(said.contains("SingularError: at t = 1.0") && said.contains("friction sticks"), "{said}");
    }
}
