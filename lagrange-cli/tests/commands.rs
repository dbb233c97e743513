//! Files, limits and messages of the command line.

mod common;

use common::{has, json, lagrange, root, shell, text};
use std::fs::{read, read_to_string, write};

#[test]
fn a_slip_is_shown_in_the_notation_of_its_sheet() {
    let shown = text(&lagrange(
        &root(),
        &["check", "examples/printed/cone.lag", "examples/printed/bead.lag", "examples/printed/cylinder.lag"],
    ));
    let cone = r"   expect $\ddot \phi = - 2 \frac{\dot z}{z}$
                          ^^^^^^^^^^^^^^^^^^ a factor dot(phi) is missing here
   this holds: ddot(phi) = -2*dot(z)*dot(phi)/z
   at z = 1, dot(z) = 1, dot(phi) = 2, the left side is -4 and the right side -2";
    for part in
        [cone, "this holds: lambda1 = -m*g - m*a*dot(theta)^2", "the slip may be in the model", "with U = m*g*z,"]
    {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let with = |rest: &str| format!("coords {{ x }}\nT = dot(x)^2\n{rest}").into_bytes();
    let cases = [
        (with(&format!("V = {}x{}", "(".repeat(100_000), ")".repeat(100_000))), "limit of 64"),
        (with(&format!("V = x{}", "^x".repeat(100_000))), "limit of 64"),
        (with(&format!("V = ${}x$", "\\dot".repeat(100_000))), "limit of 64"),
        (with(&format!("V = x{}", " + x".repeat(2_500_000))), "limit of 1048576 bytes"),
        (with("V = 9^9^9"), "limit of 10000"),
        (with("V = (x + 1)^1000000"), "limit of 10000"),
        (with("V = 1e999999999"), "limit of 4096 bits"),
        (with("let a[0] = 3\nfor i in 1...200 { let a[i] = a[i - 1]^2 }\nV = a[200]"), "limit of 4096 bits"),
        (with("const N = 1000000000000\nparams { k[1...N] }"), "limit of 10000 members"),
        (with("V = sum(i in 1...9999, sum(j in 1...9999, x))"), "limit of 3000000 parts"),
        (with("let f(s) = f(s) + 1\nV = f(x)"), "call itself"),
        (with("include \"model.lag\""), "cycle"),
        (vec![0x7f, b'E', b'L', b'F', 0, 0xff, 0xfe], "unexpected character"),
    ];
    for (model, words) in cases {
        write(folder.path().join("model.lag"), model).unwrap();
        let output = lagrange(folder.path(), &["derive", "model.lag"]);
        assert!(output.status.code() == Some(2) && text(&output).contains(words), "{words}: {:.300}", text(&output));
    }
    assert!(text(&lagrange(folder.path(), &["simulate", "hoop", "--tol", "0"])).contains("between 1e-16 and 0.1"));
}

#[test]
fn a_definition_that_doubles_200_times_is_evaluated_and_printed() {
    let model = "coords { x }, T = dot(x)^2/2, V = a[200], let a[0] = x, for i in 1...200 { let a[i] = (sin(a[i - 1]) + a[i - 1])/2 }";
    // Each step has the slope 1 at 0.
    assert_eq!(json(&root(), &["eval", "-e", model])["accelerations"]["x"], -1.0);
    assert!(json(&root(), &["derive", "-e", model]).to_string().len() < 200_000);
}

#[test]
fn doubtful_text_is_refused() {
    for claim in [
        r"$m\ddot x = -\frac{dV}{dx}$",
        "m ẍ = -dV/dx",
        r"$\sin 2\pi(x + t) = 0$",
        r"$1/\pi x = 0$",
        r"$2\frac12 = 1$",
        "x = -\n- x",
        "sin x² = 0",
        "sin⁻²x = 0",
    ] {
        let output = lagrange(&root(), &["check", "-e", &format!("T = m/2*dot(x)^2, V = k/2*x^2, expect {claim}")]);
        assert_eq!(output.status.code(), Some(2), "{claim}: {}", text(&output));
    }
}

#[test]
fn claims_that_could_fool_a_checker() {
    for (claim, holds) in [
        (r"$\ddot x = -\frac{kx}{m} \quad (3.12)$", true),
        (r"$\ddot x = -\frac{kx}{2m} \qquad (2)$", false),
        (r"$m\ddot x = -kx \quad \ddot x = -\frac km x \quad \text{(Hooke)}$", true),
        ("max(0, 1 - abs(x - 30)) = 0", false),
        ("given { x = 0 }: sign(x) = 0", true),
        ("x + 1e-300 = x", false),
        ("dot(ddot(x)) = -k/m*dot(x)", true),
    ] {
        let output = lagrange(&root(), &["check", "-e", &format!("T = m/2*dot(x)^2, V = k/2*x^2, expect {claim}")]);
        assert_eq!(output.status.code(), Some(i32::from(!holds)), "{claim}: {}", text(&output));
    }
}

#[test]
fn a_failed_run_keeps_its_rows_and_a_refused_one_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (here, model) = (folder.path(), "T = dot(x)^2/2, V = -x^4/2, initial { x = 0.8, dot(x) = 0.64 }");
    assert_eq!(lagrange(here, &["simulate", "-e", model, "--every", "0.25", "--out", "x.csv"]).status.code(), Some(1));
    let rows = read_to_string(here.join("x.csv")).unwrap();
    assert!(rows.starts_with("t,x,x_dot,energy\n0.0,0.8,0.64,"));
    let at_one: f64 = rows.lines().nth(5).unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert!((at_one - 4.0).abs() < 1e-7, "x = 1/(1.25 - t)");
    assert_eq!(
        lagrange(here, &["sweep", "-e", model, "--vary", "x=0:1:2", "--tol", "0", "--out", "x.csv"]).status.code(),
        Some(2)
    );
    assert_eq!(read_to_string(here.join("x.csv")).unwrap(), rows);
    assert_eq!(here.read_dir().unwrap().count(), 1);
}

#[test]
fn a_sweep_is_the_same_for_any_threads_and_shards() {
    let folder = tempfile::tempdir().unwrap();
    for (model, first, second) in [
        ("double_pendulum", "θ₁=-3:3:13", "m2=0.5:2:7"),
        ("hoop", "theta=0.1:1:13", "g=1:9:7"),
        ("bouncing_ball", "h=1:2:13", "e=0.3:0.9:7"),
    ] {
        let sweep = |options: &[&str]| {
            json(
                folder.path(),
                &[&["sweep", model, "--vary", first, "--vary", second, "--until", "3", "--out", "s.csv"], options]
                    .concat(),
            );
            read(folder.path().join("s.csv")).unwrap()
        };
        let whole = sweep(&["--threads", "1"]);
        assert_eq!(whole.iter().filter(|&&byte| byte == b'\n').count(), 1 + 13 * 7);
        assert_eq!(whole, sweep(&["--threads", "3"]));
        assert_eq!(whole, ["1/3", "2/3", "3/3"].map(|shard| sweep(&["--shard", shard])).concat());
    }
}

#[test]
fn a_failed_run_of_a_sweep_is_a_row() {
    let rows =
        text(&lagrange(&root(), &["sweep", "-e", "T = dot(x)^2/2, V = -x^4/2", "--vary", "x=0:1:2", "--out", "-"]));
    assert!(rows.contains("run,x_start,status,t,x,x_dot\n0,0.0,ok,10.0,0.0,0.0\n1,1.0,\"failed: "), "{rows}");
}

#[test]
fn numpy_and_json_read_the_tables() {
    let folder = tempfile::tempdir().unwrap();
    if has("Python with NumPy", "python3 -c 'import numpy'") {
        for out in ["x.csv", "x.npy", "x.json"] {
            json(folder.path(), &["simulate", "cone", "--every", "0.5", "--out", out]);
        }
        let script = "import json, numpy as n; a = n.load('x.npy'); print(a.shape, (a == n.loadtxt('x.csv', delimiter=',', skiprows=1)).all(), (a == json.load(open('x.json'))['rows']).all())";
        assert_eq!(shell(folder.path(), &format!("python3 -c \"{script}\"")), "(21, 9) True True\n");
    }
}

/// Each `sh` line of the manual that starts with `lagrange` runs, and each `lag` block is a model whose claims hold.
#[test]
fn the_manual_runs() {
    let folder = tempfile::tempdir().unwrap();
    shell(folder.path(), &format!("cp -r '{}' .", root().join("examples").display()));
    let mut count = 0;
    for page in
        root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root().join("README.md")])
    {
        let manual = if page.extension().is_some_and(|ending| ending == "md") {
            read_to_string(&page).unwrap()
        } else {
            continue;
        };
        for block in manual.split("```").skip(1).step_by(2) {
            if let Some(model) = block.strip_prefix("lag\n") {
                write(folder.path().join("model.lag"), model).unwrap();
                json(folder.path(), &["check", "model.lag"]);
            }
            for line in block
                .strip_prefix("sh\n")
                .into_iter()
                .flat_map(str::lines)
                .filter_map(|line| line.strip_prefix("lagrange "))
            {
                let status = if line.contains("printed/") { 1 } else { 0 };
                shell(folder.path(), &format!("{} {line}; test $? = {status}", env!("CARGO_BIN_EXE_lagrange")));
                count += 1;
            }
        }
    }
    assert!(count > 10);
}

#[test]
fn the_readme_shows_what_check_prints() {
    let (folder, readme) = (tempfile::tempdir().unwrap(), read_to_string(root().join("README.md")).unwrap());
    let block = readme.split("```").find_map(|block| block.strip_prefix("text\n$ lagrange ")).unwrap();
    let (line, shown) = block.split_once('\n').unwrap();
    shell(folder.path(), &format!("{} {line} > printed; test $? = 1", env!("CARGO_BIN_EXE_lagrange")));
    let printed = read_to_string(folder.path().join("printed")).unwrap();
    assert!(printed.starts_with(shown), "{printed}");
}

#[test]
fn sweep_and_plot_warn_of_a_drift_as_simulate_does() {
    let folder = tempfile::tempdir().unwrap();
    let commands: [&[&str]; 4] = [
        &["simulate"],
        &["sweep", "--vary", "x=1e-9:2e-9:3", "--out", "s.csv"],
        &["plot", "--out", "p.svg"],
        &["plot", "--vary", "x=1e-9:2e-9:3", "--out", "p.svg"],
    ];
    let spring = ["-e", "T = dot(x)^2/2, V = 7 + x^2/2, initial { x = 1e-9 }", "--until", "300", "--method", "dop853"];
    for command in commands {
        for (tolerance, warns) in [("0.01", true), ("1e-10", false)] {
            let answer = json(folder.path(), &[command, &spring, &["--tol", tolerance]].concat());
            assert_eq!(answer["warnings"].to_string().contains("energy drifts"), warns, "{command:?}: {answer}");
        }
    }
}
