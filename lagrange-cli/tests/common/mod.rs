#![allow(dead_code)]

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn lagrange(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_lagrange")).current_dir(folder).args(arguments).output().unwrap()
}

pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).into()
}

pub fn json(folder: &Path, arguments: &[&str]) -> Value {
    let output = lagrange(folder, &[arguments, &["--json"]].concat());
    assert!(output.status.success(), "{arguments:?}: {}", text(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(items) => items.values().flat_map(numbers).collect(),
        _ => vec![value.as_f64().unwrap()],
    }
}

/// Runs a shell command that must succeed, and gives what it prints.
pub fn shell(folder: &Path, command: &str) -> String {
    let output = Command::new("sh").current_dir(folder).args(["-c", command]).output().unwrap();
    assert!(output.status.success(), "{command}: {}", text(&output));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Whether a tool works. In CI one that does not is a failure; elsewhere the test says that it is left out.
pub fn has(what: &str, probe: &str) -> bool {
    let works = Command::new("sh").args(["-c", probe]).output().is_ok_and(|output| output.status.success());
    assert!(works || std::env::var_os("LAGRANGE_ALL_TESTS").is_none(), "{what} is missing");
    if !works {
        // Unlike `eprintln!`, this is not captured.
        std::io::Write::write_all(&mut std::io::stderr(), format!("left out: a test that needs {what}\n").as_bytes())
            .unwrap();
    }
    works
}
