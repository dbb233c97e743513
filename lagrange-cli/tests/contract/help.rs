//! The examples in `--help`, and the shell completions.

use crate::common::{has, lagrange, root, text};
use std::path::Path;
use std::process::Command;

/// Runs a line in bash, with the command on the path.
fn bash(line: &str) -> std::process::Output {
    let (folder, binary) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_BIN_EXE_lagrange")));
    let line = format!("PATH='{}':$PATH; {line}", binary.parent().unwrap().display());
    Command::new("bash").current_dir(folder.path()).args(["-c", &line]).output().unwrap()
}

fn commands() -> Vec<String> {
    let help = text(&lagrange(&root(), &["--help"]));
    let listed = help.split_once("Commands:\n").unwrap().1.lines().map_while(|line| line.split_whitespace().next());
    let commands: Vec<String> = listed.filter(|&name| name != "help").map(String::from).collect();
    assert!(commands.len() >= 13, "{help}");
    commands
}

#[test]
fn each_help_has_an_example_that_runs() {
    for command in commands().into_iter().chain([String::new()]).filter(|_| has("bash", "bash --version")) {
        let help = text(&bash(&format!("lagrange {command} --help")));
        let examples = help.split_once("\nExample").unwrap().1.lines().skip(1).take_while(|line| !line.is_empty());
        let examples: Vec<&str> = examples.collect();
        assert!(examples.iter().any(|line| line.contains(&format!("lagrange {command}"))), "{help}");
        for line in examples {
            // The example of `check` shows a wrong claim.
            let output = bash(&format!(
                "cp -r '{}'/examples/{{printed/notes.tex,class/*,robot/*}} . && {line}",
                root().display()
            ));
            assert_eq!(output.status.code(), Some(i32::from(command == "check")), "{line}: {}", text(&output));
        }
    }
}

#[test]
fn completions_know_every_command_in_every_shell() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = text(&lagrange(&root(), &["completions", shell]));
        assert!(commands().iter().all(|command| script.contains(command)) && script.contains("max-step"), "{shell}");
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    if has("bash 4", "bash -c 'test $BASH_VERSINFO -ge 4'") {
        for (typed, want) in [("sim", "simulate"), ("sweep --sh", "--shard"), ("simulate --method ra", "radau")] {
            let line = format!(
                "source <(lagrange completions bash); COMP_WORDS=(lagrange {typed}); \
                COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
                _lagrange lagrange ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; \
                echo ${{COMPREPLY[@]}}"
            );
            assert_eq!(text(&bash(&line)).trim(), want);
        }
    }
}
