//! The command `lagrange`. Each command has a file in `commands`; `options` has what they share, `answer` what they
//! give back, and `files` and `table` write results. The mechanics is all in the library, and the drawing in
//! `lagrange-pictures`.

mod answer;
mod commands;
mod files;
mod interruption;
mod options;
mod progress;
mod table;

use answer::{Answer, Form};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use lagrangian::Error;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// From kinetic and potential energy to equations of motion: derived, checked, integrated and drawn.
#[derive(Parser)]
#[command(
    name = "lagrange",
    bin_name = "lagrange",
    version,
    after_help = "\
Examples:
  lagrange simulate double_pendulum --until 10
  lagrange derive -e 'T = m/2*l^2*dot(phi)^2, V = -m*g*l*cos(phi)'

Exit status: 0 success, 1 a claim not confirmed or a run that failed, 2 bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Derive(commands::derive::Derive),
    Eval(commands::eval::Eval),
    Check(commands::check::Check),
    Mark(commands::mark::Mark),
    Simulate(commands::simulate::Simulate),
    Modes(commands::linear::Modes),
    Linearize(commands::linear::Linearize),
    Orbit(commands::orbit::Orbit),
    Sweep(commands::sweep::Sweep),
    Fit(commands::fit::Fit),
    Import(commands::import::Import),
    Codegen(commands::codegen::Codegen),
    Report(commands::report::Report),
    Animate(commands::animate::Animate),
    Plot(commands::plot::Plot),
    Examples(commands::examples::Examples),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Example:\n  source <(lagrange completions bash)")]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

fn answer(command: Command) -> Result<Answer, Error> {
    match command {
        Command::Derive(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Mark(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Modes(command) => command.run(),
        Command::Linearize(command) => command.run(),
        Command::Orbit(command) => command.run(),
        Command::Sweep(command) => command.run(),
        Command::Fit(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Codegen(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Animate(command) => command.run(),
        Command::Plot(command) => command.run(),
        Command::Examples(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lagrange", &mut script);
            let script = String::from_utf8_lossy(&script).into_owned();
            Ok(Answer::new(serde_json::json!({ "script": script }), script))
        }
    }
}

fn writes_to_standard_output(matches: &ArgMatches) -> bool {
    let leads_there = |options: &ArgMatches, name| {
        options.try_get_one::<PathBuf>(name).is_ok_and(|path| path.is_some_and(|path| files::is_standard_output(path)))
    };
    matches.subcommand().is_some_and(|(_, options)| leads_there(options, "out") || leads_there(options, "events"))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the command and gives its exit status. The first argument is the program's name.
///
/// It takes the process for itself, with its signals and standard streams: call it once, before other threads start.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let refuse = |cause: &str| Answer::refused(Error::input(cause)).deliver(Form::Json);
    let parsed = Cli::command()
        .try_get_matches_from(&arguments)
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, writes_to_standard_output(&matches))));
    let (command, form) = match parsed {
        Ok((Cli { json: true, .. }, true)) => {
            return refuse("--json needs standard output for itself; name another file for the output");
        }
        Ok((Cli { command, json: true }, false)) => (command, Form::Json),
        Ok((Cli { command, .. }, streams)) => (command, if streams { Form::Nothing } else { Form::Text }),
        Err(error) if error.use_stderr() && arguments.iter().any(|argument| argument == "--json") => {
            return refuse(error.to_string().trim_start_matches("error: ").trim_end());
        }
        Err(error) => error.exit(),
    };
    interruption::watch(form);
    let mut answer = answer(command).unwrap_or_else(Answer::refused);
    answer.error.take_if(|error| progress::is_quiet_stop(error));
    interruption::claim_the_answer();
    // Not even the error may be printed into the model.
    answer.deliver(if files::check_standard_output().is_ok() { form } else { Form::Nothing })
}
