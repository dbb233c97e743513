//! Both sides of each limit in `docs/limits.md`, and writes that fail.

mod common;

use common::{root, text};
use serde_json::Value;
use std::fs::{read_to_string, write};
use std::path::Path;
use std::process::{Command, Output};

const FREE: &str = "coords { x }\nT = dot(x)^2/2\n";
/// x = cos t, which passes 0 once in each stretch of π.
const SPRING: &str = "T = dot(x)^2/2, V = x^2/2, initial { x = 1 }, event zero: x = 0";
const MEBIBYTE: usize = 1 << 20;

/// Runs the words of `command` on the model. On Linux its memory is capped, and so is its processor time, lest it hang.
fn run(folder: &Path, command: &str, model: &str) -> Output {
    write(folder.join("model.lag"), model).unwrap();
    let binary = env!("CARGO_BIN_EXE_lagrange");
    let mut process = Command::new(if cfg!(target_os = "linux") { "sh" } else { binary });
    if cfg!(target_os = "linux") {
        // Each thread reserves address space, so the cap needs a fixed number of them.
        process.env("RAYON_NUM_THREADS", "2");
        process.args(["-c", r#"ulimit -v 2000000; ulimit -t 60; exec "$0" "$@""#, binary]);
    }
    let mut words = command.split_whitespace();
    process.current_dir(folder).args(words.next()).arg("model.lag").args(words).output().unwrap()
}

#[track_caller]
fn assert_ends(command: &str, model: &str, status: i32, words: &str) {
    let output = run(tempfile::tempdir().unwrap().path(), command, model);
    let shown = text(&output);
    assert!(
        output.status.code() == Some(status) && shown.contains(words),
        "{command} on {model:.120}\n{}: {shown:.300}",
        output.status
    );
}

#[track_caller]
fn assert_acceleration(output: &Output, want: f64) {
    assert!(output.status.success(), "{}: {:.300}", output.status, text(output));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["accelerations"]["x"], want);
}

/// The model of the size `within` gives `x` this acceleration, and that of the size `past` is refused.
#[track_caller]
fn assert_limit([within, past]: [usize; 2], words: &str, acceleration: f64, model: impl Fn(usize) -> String) {
    assert_acceleration(&run(tempfile::tempdir().unwrap().path(), "eval --json", &model(within)), acceleration);
    assert_ends("eval", &model(past), 2, words);
}

fn text_of(bytes: usize) -> String {
    let model = format!("{FREE}V = x #");
    model.clone() + &" ".repeat(bytes - model.len())
}

/// Brackets, powers, calls and blocks, each this deep and with the acceleration -1.
const NESTED: [fn(usize) -> String; 4] = [
    |n| format!("{FREE}V = {}x{}", "(".repeat(n), ")".repeat(n)),
    |n| format!("{FREE}V = x{}", "^1".repeat(n)),
    |n| format!("{FREE}V = {}x{}", "sin(".repeat(n), ")".repeat(n)),
    |n| {
        let loops: String = (0..n).map(|k| format!("for i{k} in 1...1 {{ ")).collect();
        format!("{FREE}{loops}force x = -1{}", " }".repeat(n))
    },
];

#[test]
fn text_is_limited_to_a_mebibyte_with_all_that_it_includes() {
    assert_limit([MEBIBYTE, MEBIBYTE + 1], "limit of 1048576 bytes", -1.0, text_of);
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("half.lag"), " ".repeat(MEBIBYTE / 2)).unwrap();
    let output = run(folder.path(), "eval", &(text_of(MEBIBYTE / 2) + "\ninclude \"half.lag\""));
    assert!(output.status.code() == Some(2) && text(&output).contains("limit of 1048576 bytes"));
}

#[test]
fn nesting_is_limited_to_64() {
    NESTED.iter().for_each(|model| assert_limit([64, 65], "limit of 64", -1.0, model));
}

#[test]
fn functions_written_out_are_limited_to_192_levels() {
    assert_limit([120, 193], "limit of 192 levels", -1.0, |n| {
        let calls: String = (1..n).map(|k| format!("let f{k}(s) = f{}(s)\n", k + 1)).collect();
        format!("{FREE}V = f1(x)\n{calls}let f{n}(s) = s")
    });
}

#[test]
fn includes_are_limited_to_64_deep_and_may_not_form_a_cycle() {
    let folder = tempfile::tempdir().unwrap();
    let (here, include) = (folder.path(), |k: usize| format!("include \"{k}.lag\""));
    (1..65).for_each(|k| write(here.join(format!("{k}.lag")), include(k + 1)).unwrap());
    write(here.join("65.lag"), format!("{FREE}V = x")).unwrap();
    write(here.join("0.lag"), "include \"model.lag\"").unwrap();
    assert_acceleration(&run(here, "eval --json", &include(2)), -1.0);
    for (first, words) in [(1, "limit of 64"), (0, "cycle")] {
        let output = run(here, "eval", &include(first));
        assert!(output.status.code() == Some(2) && text(&output).contains(words), "{}", text(&output));
    }
}

#[test]
fn a_word_is_limited_to_200_bytes() {
    assert_limit([200, 201], "limit of 200 bytes", -1.0, |n| format!("{FREE}let {0} = x, V = {0}", "a".repeat(n)));
}

#[test]
fn families_loops_and_sums_are_limited_to_10000() {
    for (model, acceleration) in [
        ("params { k[1...N] = 2 }, V = k[N]*x", -2.0),
        ("for i in 1...N { force x = i }", 50_005_000.0),
        ("V = sum(i in 0...N - 1, i*x)", -49_995_000.0),
    ] {
        assert_limit([10_000, 10_001], "limit of 10000 members", acceleration, |n| {
            format!("{FREE}const N = {n}, {model}")
        });
    }
}

/// `x` and further coordinates, `count` in all.
fn particles(count: usize) -> String {
    format!("const N = {count}, coords {{ x, q[2...N] }}, T = dot(x)^2/2 + sum(i in 2...N, dot(q[i])^2/2), V = x\n")
}

#[test]
fn coordinates_and_constraints_are_limited_to_2000() {
    assert_limit([2000, 2001], "limit of 2000 coordinates", -1.0, particles);
    assert_limit([2000, 2001], "limit of 2000 constraints", 2.0, |n| {
        particles(2000)
            + &format!("for i in 2...N {{ constraint q[i] = 0 }}, for i in N...{n} {{ constraint x = t^2 }}")
    });
}

#[test]
fn one_sided_constraints_are_limited_to_200() {
    assert_limit([200, 201], "limit of 200 one-sided constraints", -1.0, |n| {
        particles(n + 1) + "for i in 2...N { constraint q[i] >= 0, force q[i] = -1 }"
    });
}

#[test]
fn constraints_that_share_coordinates_are_limited_by_the_work_of_solving_them() {
    assert_limit([100, 2000], "share coordinates", 0.0, |n| {
        format!("{FREE}V = x, for i in 1...{n} {{ constraint x = 0 }}")
    });
}

#[test]
fn exact_numbers_are_limited_to_4096_bits_and_exponents_to_10000() {
    // 2^n has n + 1 bits, and its denominator one.
    assert_limit([4094, 4095], "limit of 4096 bits", -2.0, |n| format!("{FREE}V = 2^{n}/2^4093*x"));
    // 3^1292 has 2048 bits.
    assert_limit([2047, 2048], "limit of 4096 bits", -1.0, |n| format!("{FREE}V = sign(3^1292/2^{n})*x"));
    for (sign, acceleration) in [("", -1e4), ("-", 1e4)] {
        assert_limit([10_000, 10_001], "limit of 10000", acceleration, |n| {
            format!("{FREE}V = x^{sign}{n}, initial {{ x = 1 }}")
        });
    }
}

#[test]
fn options_are_refused_just_past_their_limits() {
    let section = "plot --section zero --until 2 --out x.svg --vary x=1:2:";
    let last_shard = "sweep --shard 1099511627776/1099511627776 --out x.csv --vary x=1:2:";
    for (command, within, past, words) in [
        ("simulate --tol ", Some("1e-16"), "0.99e-16", "between 1e-16 and 0.1"),
        ("simulate --tol ", Some("0.1"), "0.101", "between 1e-16 and 0.1"),
        ("simulate --every ", Some("1.001e-9"), "0.999e-9", "limit of 1e10 rows"),
        (last_shard, Some("1099511627776"), "1099511627777", "limit of 2^40 runs"),
        ("sweep --vary x=1:2:2 --out x.csv --threads ", Some("3"), "4097", "4096"),
        ("plot --out x.svg --vary x=1:2:4096 --vary dot(x)=0:1:", None, "4097", "limit of 16777216 runs"),
        (section, Some("10000"), "10001", "limit of 10000 runs"),
        ("animate --out x.gif --seconds ", Some("0.1"), "0.099", "0.1"),
        ("animate --out x.gif --seconds ", None, "120.1", "limit of 120"),
    ] {
        within.iter().for_each(|value| assert_ends(&format!("{command}{value}"), SPRING, 0, ""));
        assert_ends(&format!("{command}{past}"), SPRING, 2, words);
    }
}

#[test]
fn a_run_that_cannot_go_on_says_when_and_why() {
    let pendulum = read_to_string(root().join("examples/models/simple_pendulum.lag")).unwrap();
    assert_ends("simulate --until 1e12", &pendulum, 1, "limit of 200000000 steps");
    assert_ends("simulate --max-step 1e-8", &pendulum, 1, "limit of 200000000 steps");
    // x = 1/(2 - t).
    let runaway = "T = dot(x)^2, V = -x^4, initial { x = 1/2, dot(x) = 1/4 }";
    ["at t = 2, where x = ", "runs off to infinity"]
        .iter()
        .for_each(|words| assert_ends("simulate", runaway, 1, words));
    let puck = "let p = [x, y], T = (dot(x)^2 + dot(y)^2)/2, dissipation = norm(dot(p)), \
        initial { dot(x) = 3, dot(y) = 4 }";
    assert_ends("simulate", puck, 1, "at t = 5");
}

#[test]
fn gauss_needs_a_step_and_takes_no_constraints() {
    assert_ends("simulate --method gauss", SPRING, 2, "step");
    assert_ends("simulate --method gauss --max-step 0.1", &format!("{FREE}constraint x = t"), 2, "constraint");
}

#[test]
fn the_run_for_a_claim_ends_after_10_units_of_time_or_200000_steps() {
    for (more, status, words) in [
        ("event e: x = 9.9, expect at e: t = 9.9", 0, "agrees"),
        ("event e: x = 10.1, expect at e: t = 10.1", 1, "undecided"),
        ("expect along motion: max(x, 10.1) = 10.1", 0, "agrees"),
        ("expect along motion: max(x, 9.9) = 9.9", 1, "wrong"),
        ("V = 1e10*x^2, event e: t = 9, expect at e: t = 9", 1, "200000 steps"),
    ] {
        assert_ends("check --json", &format!("{FREE}initial {{ dot(x) = 1 }}, {more}"), status, words);
    }
}

#[test]
fn long_lists_of_events_are_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let summary = text(&run(folder.path(), "simulate --until 13*pi --events all.csv", SPRING));
    assert!(summary.matches("crossing").count() == 12 && summary.contains("1 more"), "{summary}");
    assert_eq!(read_to_string(folder.path().join("all.csv")).unwrap().lines().count(), 1 + 13);
    assert!(run(folder.path(), "report --until 41*pi --out x.html", SPRING).status.success());
    assert_eq!(read_to_string(folder.path().join("x.html")).unwrap().matches("zero (crossing)").count(), 40);
}

#[test]
fn events_in_json_are_cut_short_at_100000() {
    let output = run(tempfile::tempdir().unwrap().path(), "simulate --until 100001*pi --json", SPRING);
    assert!(output.status.success() && text(&output).contains("\"event_count\":100001"), "{}", output.status);
    assert_eq!(text(&output).matches("crossing").count(), 100_000);
}

#[test]
fn a_curve_of_many_runs_makes_a_small_file() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run(folder.path(), "plot --vary x=0:1:100000 -y x --until 0 --out x.svg", FREE).status.success());
    assert!((400..2000).contains(&read_to_string(folder.path().join("x.svg")).unwrap().matches("<circle").count()));
}

#[test]
fn a_derivation_past_the_limit_on_nodes_is_refused() {
    // The gradients of the constraints have 2000² entries.
    let constraints = "let s = x + sum(i in 2...N, q[i]), for i in 1...N { constraint sin(s + i) = 0 }";
    assert_ends("eval", &(particles(2000) + constraints), 2, "limit of 3000000");
}

#[cfg(target_os = "linux")]
mod failed_writes {
    use super::*;

    /// Runs a line of the shell, in which `$0` is the command.
    fn line(folder: &Path, line: &str) -> Output {
        Command::new("sh").current_dir(folder).args(["-c", line, env!("CARGO_BIN_EXE_lagrange")]).output().unwrap()
    }

    #[test]
    fn a_full_disk_is_reported_with_status_1() {
        for (command, words) in [
            ("simulate cone --out /dev/full", "No space left"),
            ("sweep simple_pendulum --vary phi=0:1:2 --out /dev/full", "No space left"),
            ("plot cone --out /dev/full", "No space left"),
            ("eval cone > /dev/full", "No space left"),
        ] {
            let shown = text(&line(&root(), &format!("$0 {command}; echo status $?")));
            assert!(shown.contains(words) && shown.contains("status 1\n"), "{command}: {shown}");
        }
    }

    #[test]
    fn a_failed_write_leaves_the_old_files_whole_and_nothing_else() {
        let old = "Generated by lagrange";
        for (command, files) in [
            ("simulate cone", &["x.csv"][..]),
            ("simulate cone", &["x.npy"]),
            ("simulate cone", &["x.json"]),
            ("sweep simple_pendulum --vary phi=0:1:99", &["x.csv"]),
            ("codegen cone --lang c", &["x.c", "x.h"]),
            ("plot cone --until 1", &["x.svg"]),
            ("report cone --until 1", &["x.html"]),
            ("animate cone --until 1 --seconds 0.1", &["x.gif"]),
        ] {
            let folder = tempfile::tempdir().unwrap();
            files.iter().for_each(|file| write(folder.path().join(file), old).unwrap());
            // Files may hold one block. With the signal ignored, a longer write fails as on a full disk.
            let output = line(folder.path(), &format!("trap '' XFSZ; ulimit -f 1; $0 {command} --out {}", files[0]));
            assert!(output.status.code() == Some(1) && text(&output).contains("cannot write"), "{}", text(&output));
            assert!(files.iter().all(|file| read_to_string(folder.path().join(file)).unwrap() == old), "{command}");
            assert_eq!(folder.path().read_dir().unwrap().count(), files.len(), "{command}");
        }
    }
}
