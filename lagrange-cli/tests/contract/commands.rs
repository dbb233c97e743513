//! Each command's options, JSON fields and files.

use crate::common::{json, lagrange, numbers, root, text};
use crate::{BALL, ROD, RUNAWAY, SPRING, agrees, ask, assert_agrees, call};
use serde_json::{Value, json};
use std::f64::consts::{FRAC_PI_4, PI};
use std::fs::{create_dir, read, read_to_string, write};
use std::io::Write;
use std::process::{Command, Stdio};

/// The header and the rows of the CSV file that a command writes.
fn table(command: &str, model: &str) -> (String, Value) {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &call(&format!("{command} --out x.csv"), model));
    let csv = read_to_string(folder.path().join("x.csv")).unwrap();
    let (header, rows) = csv.split_once('\n').unwrap();
    let cell = |cell: &str| cell.parse::<f64>().map_or(json!(cell), Value::from);
    (header.into(), rows.lines().map(|row| row.split(',').map(cell).collect::<Value>()).collect())
}

fn column(rows: &Value, index: usize) -> Vec<f64> {
    rows.as_array().unwrap().iter().map(|row| row[index].as_f64().unwrap()).collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

#[test]
fn a_model_is_a_file_standard_input_or_an_example() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a spring.lag", "no_ending"] {
        write(folder.path().join(name), SPRING).unwrap();
        assert_agrees(&json(folder.path(), &["eval", name]), json!({ "accelerations": { "x": -4 } }));
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_lagrange"));
    let mut child = command.args(["eval", "-", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(SPRING.as_bytes()).unwrap();
    let piped = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_agrees(&piped, json!({ "accelerations": { "x": -4 } }));
    let example = json(folder.path(), &["eval", "simple_pendulum", "--set", "g=6,l=2", "--at", "phi=30°"]);
    assert_agrees(&example, json!({ "accelerations": { "phi": -1.5 } }));
}

#[test]
fn set_overrides_parameters_constants_and_inputs() {
    let model = format!("{SPRING}, const N = 0, force x = sum(i in 1...N, i)");
    for (options, acceleration) in [
        ("--set m=4,k=2", -0.5),
        ("--set m=max(1,4) --set k=2*pi", -PI / 2.0),
        ("--set m=1,m=8", -1.0),
        ("--set N=2+2", 1.0),
        ("--set u=3", -2.5),
        ("--set u=t-20*x+k*dot(x) --at t=2,dot(x)=3", -1.0),
    ] {
        assert_agrees(&ask(&format!("eval {options}"), &model), json!({ "accelerations": { "x": acceleration } }));
    }
}

#[test]
fn at_replaces_entries_of_the_start_and_the_rest_is_solved_again() {
    for (model, at, want) in [
        (SPRING, "dot(x)=0.3", json!({ "t": 0, "state": { "x": 1, "x_dot": 0.3 } })),
        (SPRING, "t=-1/2,x=45°", json!({ "t": -0.5, "state": { "x": FRAC_PI_4, "x_dot": 0 } })),
        (ROD, "x=0.8", json!({ "state": { "x": 0.8, "y": -0.6 } })),
        (ROD, "x_dot=0.8", json!({ "state": { "x": 0.6, "y": -0.8, "x_dot": 0.8, "y_dot": 0.6 } })),
    ] {
        assert_agrees(&ask(&format!("eval --at {at}"), model), want);
    }
}

#[test]
fn a_failure_has_a_status_an_error_object_and_a_message_on_standard_error() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("bad.lag"), "T = dot(θ)^2\nV = θ + * 2").unwrap();
    let place = Some(json!({ "file": "bad.lag", "line": 2, "column": 9 }));
    for (arguments, status, place) in [
        (vec!["eval", "bad.lag"], 2, place.clone()),
        (call("derive", "include \"bad.lag\""), 2, place),
        (call("eval --set m=2,k=x", SPRING), 2, Some(json!({ "file": "--set", "line": 1, "column": 7 }))),
        (vec!["eval", "missing.lag"], 2, None),
        (vec!["eval", "no_such_example"], 2, None),
        (vec!["no_such_command"], 2, None),
        (call("simulate --method euler", SPRING), 2, None),
        (call("simulate --until inf", SPRING), 2, None),
        (call("sweep --vary x=0:1 --out x.csv", SPRING), 2, None),
        (call("sweep --vary x=0:1:2 --shard 0/2 --out x.csv", SPRING), 2, None),
        (call("sweep --vary x=0:1:2 --shard 3/2 --out x.csv", SPRING), 2, None),
        (call("simulate", RUNAWAY), 1, None),
        (call("modes", "T = dot(x)^2/2, V = x"), 1, None),
    ] {
        let output = lagrange(folder.path(), &[&arguments[..], &["--json"]].concat());
        let error = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"];
        assert_eq!(output.status.code(), Some(status), "{arguments:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(error["message"].as_str().unwrap()), "{error}");
        assert!(place.map_or(error.get("line").is_none(), |place| agrees(error, &place)), "{arguments:?}: {error}");
        assert_eq!(lagrange(folder.path(), &arguments).status.code(), Some(status), "{arguments:?}");
    }
}

#[test]
fn a_failed_run_has_its_usual_fields_as_far_as_it_got() {
    let output = lagrange(&root(), &call("simulate --json", &format!("{RUNAWAY}, event two: x = 2, output w = 1/x")));
    let got: Value = serde_json::from_slice(&output.stdout).unwrap();
    let events = json!([{ "name": "two", "t": 0.5, "state": { "x": 2, "x_dot": 4 } }]);
    assert_agrees(&got, json!({ "t": 1, "outputs": { "w": 0 }, "multipliers": [], "events": events }));
    for field in ["/state/x", "/energy_drift", "/steps", "/seconds"] {
        assert!(got.pointer(field).unwrap().as_f64().unwrap() > 0.0, "{field}");
    }
}

#[test]
fn json_is_refused_beside_a_result_on_standard_output() {
    for command in ["simulate", "sweep --vary x=0:1:2", "codegen --lang python"] {
        let output = lagrange(&root(), &call(&format!("{command} --out - --json"), SPRING));
        let got: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(output.status.code() == Some(2) && got["error"]["message"].is_string(), "{command}");
    }
}

#[test]
fn derived_expressions_parse_back_and_equal_their_closed_forms() {
    let model = "T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r + r*(sin(phi)^2 + cos(phi)^2 - 1)";
    let got = ask("derive", model);
    assert_agrees(&got, json!({ "coordinates": ["r", "phi"], "parameters": ["m", "k"], "cyclic": ["phi"] }));
    let (equations, conserved) = (strings(&got["equations"]), strings(&got["conserved"]));
    assert_eq!((equations.len(), conserved.len()), (2, 2));
    let mut sheet = format!("{model}, let p_r = m*dot(r), let p_phi = m*r^2*dot(phi)\n");
    sheet.extend(equations.iter().map(|equation| format!("expect {equation}\n")));
    for (expression, form) in [
        (&got["momenta"]["r"], "p_r"),
        (&got["momenta"]["phi"], "p_phi"),
        (&got["hamiltonian"], "T + V"),
        (&got["conserved"][0], "p_phi"),
        (&got["conserved"][1], "T + V"),
    ] {
        sheet += &format!("expect identically: {} = {form}\n", expression.as_str().unwrap());
    }
    assert_eq!(ask("check", &sheet)["claims"].as_array().unwrap().len(), 7);
    assert!(!got["hamiltonian"].as_str().unwrap().contains("dot"), "{got}");
}

#[test]
fn a_hamiltonian_without_a_closed_form_is_null() {
    // p = v - sin v is Kepler's equation.
    assert_agrees(&ask("derive", "L = dot(x)^2/2 + cos(dot(x)) - x"), json!({ "hamiltonian": null }));
}

#[test]
fn a_large_model_shares_definitions_that_parse_back() {
    let model = read_to_string(root().join("examples/models/chain.lag")).unwrap();
    let got = ask("derive --set N=8", &model);
    let (definitions, equations) = (strings(&got["definitions"]), strings(&got["equations"]));
    assert!(!definitions.is_empty() && equations.len() == 8);
    ask("check --set N=8", &format!("{model}\n{}\nexpect {}", definitions.join("\n"), equations.join("\nexpect ")));
}

#[test]
fn operations_count_a_multiply_add_as_two_and_leave_out_work_on_parameters() {
    let folder = tempfile::tempdir().unwrap();
    for (force, operations) in [("sqrt(a*b)", 0), ("sin(x)", 1), ("a*x + b", 2), ("exp(a*b)*x + sqrt(a + b)", 2)] {
        let model = format!("params {{ a = 2, b = 3 }}, T = dot(x)^2/2, force x = {force}");
        for command in ["derive", "codegen --lang c --out m.c"] {
            assert_eq!(json(folder.path(), &call(command, &model))["operations"], operations, "{command}: {force}");
        }
    }
}

#[test]
fn derive_writes_each_format_and_the_steps_on_request() {
    for (format, marks) in
        [("text", ["ddot(x)", "p_x"]), ("latex", [r"\ddot{x}", r"\["]), ("markdown", [r"\ddot{x}", "$$"])]
    {
        let [short, long] = ["", "--steps"]
            .map(|steps| text(&lagrange(&root(), &call(&format!("derive --format {format} {steps}"), SPRING))));
        assert!(marks.iter().all(|mark| short.contains(mark) && long.contains(mark)), "{short}");
        let has_partials = |shown: &str| shown.contains("diff(L, x)") || shown.contains(r"\partial");
        assert!(has_partials(&long) && !has_partials(&short), "{long}");
    }
}

#[test]
fn eval_gives_accelerations_multipliers_outputs_and_the_energy_function() {
    let accelerations = json!({ "x": -5.4, "y": -2.8 });
    assert_agrees(
        &ask("eval --at dot(x)=0.8", ROD),
        json!({ "accelerations": accelerations, "multipliers": [-4.5], "outputs": { "height": 0.2 }, "energy": -7.5 }),
    );
    // T + V would be 6.5.
    assert_agrees(&ask("eval --at x=2,dot(x)=3", "T = (dot(x)^2 + x^2)/2"), json!({ "energy": 2.5 }));
}

#[test]
fn claims_come_in_reading_order_under_the_names_of_their_files() {
    let folder = tempfile::tempdir().unwrap();
    create_dir(folder.path().join("parts")).unwrap();
    for (name, model) in [
        ("a.lag", "expect diff(L, y) = -g\ninclude \"parts/rod.lag\"\nexpect dot(T + V) = 0".into()),
        ("parts/rod.lag", format!("{ROD}\n\n\nexpect x*dot(x) = -y*dot(y)")),
        ("b.lag", format!("{SPRING}\nexpect ddot(x) = (u - k*x)/m")),
    ] {
        write(folder.path().join(name), model).unwrap();
    }
    let got = json(folder.path(), &["check", "b.lag", "a.lag"]).to_string().replace(r"\\", "/");
    let claims = [("b.lag", 2, "motion"), ("a.lag", 1, "nothing"), ("parts/rod.lag", 4, "constraints")]
        .into_iter()
        .chain([("a.lag", 3, "motion")])
        .map(|(file, line, needs)| json!({ "file": file, "line": line, "needs": needs }));
    assert_agrees(&serde_json::from_str::<Value>(&got).unwrap()["claims"], claims.collect());
}

#[test]
fn a_wrong_claim_has_its_link_difference_counterexample_and_a_fix_that_holds() {
    let model = "T = dot(x)^2/2, V = 3*x^2/2";
    let output = lagrange(&root(), &call("check --json", &format!("{model}, expect ddot(x) = -diff(V, x) = 3*x")));
    let claim = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["claims"][0];
    assert_eq!(output.status.code(), Some(1));
    assert_agrees(claim, json!({ "verdict": "wrong", "link": 2 }));
    assert!(claim["counterexample"]["x"].as_f64().unwrap() != 0.0 && claim["hint"].as_str().unwrap().contains("sign"));
    let [difference, fix] = ["difference", "fix"].map(|field| claim[field].as_str().unwrap());
    ask("check", &format!("{model}, expect {difference} = -6*x, expect {fix}"));
}

#[test]
fn events_have_a_name_a_kind_a_time_and_the_state_after_them() {
    let event = |name, kind, t, y, v| json!({ "name": name, "kind": kind, "t": t, "state": { "y": y, "y_dot": v } });
    let events = [
        event("passing", "crossing", 0.5, 0.75, -1.0),
        event("ground", "impact", 1.0, 0.0, 1.0),
        event("done", "stop", 1.25, 0.1875, 0.5),
    ];
    assert_agrees(&ask("simulate", BALL), json!({ "t": 1.25, "events": events, "energy_drift": 0 }));
    let lifted = ask("simulate --until 2", "T = dot(y)^2/2, V = (1 - t)*y, constraint ground: y >= 0");
    assert_agrees(&lifted["events"], json!([event("ground", "release", 1.0, 0.0, 0.0)]));
}

#[test]
fn every_method_keeps_to_the_largest_step_and_writes_a_row_for_each() {
    for method in ["auto", "dop853", "taylor", "radau", "gauss"] {
        let command = format!("simulate --at t=1 --until 2 --method {method} --max-step 1/50");
        let (end, times) = (ask(&command, SPRING), column(&table(&command, SPRING).1, 0));
        assert_agrees(&end, json!({ "t": 2, "state": { "x": 2f64.cos() }, "steps": times.len() - 1 }));
        assert!(method == "auto" || end["method"] == method);
        assert!(times[0] == 1.0 && times.windows(2).all(|pair| (1e-300..0.02 + 1e-12).contains(&(pair[1] - pair[0]))));
    }
}

#[test]
fn energy_drift_is_the_largest_gap_over_the_largest_kinetic_energy() {
    for start in ["2", "0.5"] {
        let (command, model) = (format!("simulate --method dop853 --tol 1e-4 --at x={start}"), "L = dot(x)^2/2 - x^4");
        let rows = table(&command, model).1;
        let energies: Vec<f64> =
            column(&rows, 1).iter().zip(column(&rows, 2)).map(|(x, v)| v * v / 2.0 + x.powi(4)).collect();
        let gap = energies.iter().map(|energy| (energy - energies[0]).abs()).fold(0.0, f64::max);
        let want = gap / column(&rows, 2).iter().map(|v| v * v / 2.0).fold(0.0, f64::max);
        assert!((ask(&command, model)["energy_drift"].as_f64().unwrap() / want - 1.0).abs() < 1e-6, "{want}");
    }
}

#[test]
fn work_is_no_drift_and_a_free_constraint_has_no_residual() {
    for more in ["dissipation = dot(x)^2", "force x = sin(t)", "constraint x = cos(t)", "constraint x <= 5"] {
        let got = ask("simulate", &format!("{SPRING}, {more}"));
        assert_agrees(&got, json!({ "t": 10, "energy_drift": 0, "constraint_residual": 0 }));
    }
}

#[test]
fn a_motion_s_table_has_time_state_multipliers_outputs_and_energy() {
    let (header, rows) = table("simulate --at dot(x)=0.8 --until 0", ROD);
    assert_eq!(header, "t,x,y,x_dot,y_dot,lambda1,height,energy");
    assert_agrees(&rows, json!([[0, 0.6, -0.8, 0.8, 0.6, -4.5, 0.2, -7.5]]));
    let row = |t: f64| json!([t, (2.0 * t).cos(), -2.0 * (2.0 * t).sin(), 3.0 * (2.0 * t).cos(), 4]);
    for (until, times) in [("0.3", vec![0.0, 0.1, 0.2, 0.3]), ("0.25", vec![0.0, 0.1, 0.2, 0.25])] {
        let rows = table(&format!("simulate --every 0.1 --until {until}"), SPRING).1;
        assert_agrees(&rows, times.into_iter().map(row).collect());
    }
}

#[test]
fn modes_are_those_of_the_nearest_equilibrium_stable_or_not() {
    let well = "T = dot(x)^2/2, V = x^4/4 - x^2/2";
    for (at, x, stable, frequencies) in [
        ("x=0.55,dot(x)=-9", 1, true, vec![2f64.sqrt()]),
        ("x=0.47", 0, false, vec![]),
        ("x=-3", -1, true, vec![2f64.sqrt()]),
    ] {
        let want = json!({ "equilibrium": { "x": x, "x_dot": 0 }, "stable": stable, "frequencies": frequencies });
        assert_agrees(&ask(&format!("modes --at {at}"), well), want);
    }
    let pair = "T = (dot(x)^2 + dot(y)^2)/2, V = (x^2 + y^2)/2 + 3/4*(x - y)^2, inputs { u }, force y = u";
    let got = ask("modes", pair);
    let a = json!([[0, 0, 1, 0], [0, 0, 0, 1], [-2.5, 1.5, 0, 0], [1.5, -2.5, 0, 0]]);
    assert_agrees(&got, json!({ "frequencies": [1, 2], "A": a, "B": [[0], [0], [0], [1]] }));
    let shapes = numbers(&got["shapes"]);
    assert_agrees(&json!([shapes[0] / shapes[1], shapes[2] / shapes[3]]), json!([1, -1]));
}

#[test]
fn frequencies_leave_out_damping_and_keep_gyroscopic_terms() {
    let damped = ask("modes", &format!("{SPRING}, dissipation = 2.4*dot(x)^2"));
    assert_agrees(&damped, json!({ "frequencies": [2], "eigenvalues": [[-1.2, 1.6], [-1.2, -1.6]] }));
    // ω² ± 3ω/2 = 1.
    let charged = "L = (dot(x)^2 + dot(y)^2 - x^2 - y^2)/2 + 3/4*(x*dot(y) - y*dot(x)), dissipation = dot(x)^2";
    assert_agrees(&ask("modes", charged), json!({ "frequencies": [0.5, 2] }));
}

#[test]
fn linearize_works_at_any_start_in_declared_order_and_closes_the_loop() {
    let model = "T = dot(x)^2, V = x^4/2, inputs { w, u }, force x = 2*w + 6*u, output z = x*dot(x), \
        output a = 5*u, initial { x = 2, dot(x) = 3 }";
    for (options, a, c) in [("", [-12, 0], [0, 0]), ("--set u=-x-2*dot(x)", [-15, -6], [-5, -10])] {
        assert_agrees(
            &ask(&format!("linearize {options}"), model),
            json!({ "A": [[0, 1], a], "B": [[0, 0], [1, 3]], "C": [[3, 2], c], "D": [[0, 0], [0, 5]] }),
        );
    }
    let hanging = ask("linearize --at x=0 --set g=9", ROD);
    assert_agrees(&hanging, json!({ "C": [[0, 1, 0, 0]], "eigenvalues": [[0, 3], [0, -3]] }));
}

#[test]
fn a_sweep_has_a_row_for_each_run_with_the_last_vary_fastest() {
    let command = "sweep --vary k=2:8:2 --vary dot(x)=180°:-pi:3 --until 1";
    let (header, rows) = table(command, SPRING);
    assert_eq!(header, "run,k,x_dot_start,status,t,x,x_dot,y");
    let row = |run: usize| {
        let (w, v) = ([1f64, 2.0][run / 3], [PI, 0.0, -PI][run % 3]);
        let x = w.cos() + v / w * w.sin();
        json!([run, 2.0 * w * w, v, "ok", 1, x, v * w.cos() - w * w.sin(), 3.0 * x])
    };
    assert_agrees(&rows, (0..6).map(row).collect());

    let folder = tempfile::tempdir().unwrap();
    for out in ["x.json", "x.npy"] {
        let summary = json(folder.path(), &call(&format!("{command} --out {out}"), SPRING));
        assert!(agrees(&summary, &json!({ "runs": 6, "failed": 0 })) && summary["seconds"].as_f64().unwrap() > 0.0);
    }
    let (listed, array) = (read(folder.path().join("x.json")).unwrap(), read(folder.path().join("x.npy")).unwrap());
    let columns: Vec<&str> = header.split(',').collect();
    assert_agrees(&serde_json::from_slice(&listed).unwrap(), json!({ "columns": columns, "rows": rows }));
    let (description, cells) = array.split_at(10 + usize::from(u16::from_le_bytes([array[8], array[9]])));
    assert!(String::from_utf8_lossy(description).contains("(6, 8)"));
    let cells = cells.chunks(8).map(|bytes| f64::from_le_bytes(bytes.try_into().unwrap())).collect();
    let coded = (0..6).flat_map(|run| (0..8).map(move |k| row(run)[k].as_f64().unwrap_or(0.0)));
    assert_agrees(&cells, coded.collect());
}

#[test]
fn a_sweep_counts_its_failed_runs_and_a_shard_only_its_own() {
    let folder = tempfile::tempdir().unwrap();
    // Only the run that starts at 0 stays finite.
    for (shard, runs, failed) in [("1/1", 4, 3), ("1/2", 2, 1), ("2/2", 2, 2), ("1/4", 1, 0)] {
        let command = format!("sweep --at dot(x)=0 --vary x=0:3:4 --shard {shard} --out x.csv --json");
        let output = lagrange(folder.path(), &call(&command, RUNAWAY));
        assert_eq!(output.status.code(), Some(i32::from(failed > 0)));
        assert_agrees(&serde_json::from_slice(&output.stdout).unwrap(), json!({ "runs": runs, "failed": failed }));
    }
}

#[test]
fn each_picture_is_a_file_of_its_format() {
    let folder = tempfile::tempdir().unwrap();
    for (command, out, mark) in
        [("report", "x.html", "<html"), ("animate --seconds 0.1", "x.gif", "GIF89a"), ("plot", "x.svg", "<svg")]
    {
        let got = json(folder.path(), &call(&format!("{command} --until 1 --out {out}"), SPRING));
        assert_eq!(got["files"], json!([out]));
        assert!(String::from_utf8_lossy(&read(folder.path().join(out)).unwrap()[..200]).contains(mark), "{out}");
    }
}

#[test]
fn what_generated_code_leaves_out_is_named_in_a_warning_and_in_its_header() {
    let folder = tempfile::tempdir().unwrap();
    for (language, files, first_code) in [
        ("c", vec!["m.c", "m.h"], "#ifndef"),
        ("rust", vec!["m.rs"], "pub const"),
        ("python", vec!["m.py"], "\nimport"),
    ] {
        // The constraint is free at the first start, and held at the second.
        for at in ["y=1", "y=0"] {
            let command = format!("codegen --lang {language} --at {at} --out {} --json", files[0]);
            let output = lagrange(folder.path(), &call(&command, BALL));
            assert_agrees(&serde_json::from_slice(&output.stdout).unwrap(), json!({ "files": files }));
            let code = read_to_string(folder.path().join(files.last().unwrap())).unwrap();
            for name in ["`passing`", "`done`", "`ground`"] {
                assert!(String::from_utf8_lossy(&output.stderr).contains(name), "{command}: {name}");
                assert!(code.split_once(first_code).unwrap().0.contains(name), "{command}: {name}");
            }
        }
    }
}
