//! Nothing is lost: not to an output's name, a signal or a closed pipe.
#![cfg(target_os = "linux")]

mod common;

use common::{root, text};
use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGTERM};
use std::fs::{read_to_string, write};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

const SPRING: &str = "T = dot(x)^2/2, V = x^2/2, initial { x = 1 }, event zero: x = 0\n";
const SIGNALS: [Signal; 3] = [SIGINT, SIGTERM, SIGHUP];
/// Each way to write a file, without the model and the file's name, and an ending that it takes.
const WRITERS: [(&str, &str); 7] = [
    ("simulate --until 1 --out", "csv"),
    ("simulate --until 1 --events", "json"),
    ("sweep --vary x=1:2:2 --until 1 --out", "npy"),
    ("plot --until 1 --out", "svg"),
    ("animate --until 1 --seconds 0.1 --out", "gif"),
    ("report --until 1 --out", "html"),
    ("codegen --lang python --out", "py"),
];
const SHORT: &str = "lagrange simulate m.lag --until 2 --every 1";
/// A hundred million steps, which no test waits for.
const LONG: &str = "--until 1e6 --max-step 0.01";

/// A folder with the model `m.lag`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("m.lag", SPRING);
        folder
    }

    fn write(&self, name: &str, content: &str) {
        write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        read_to_string(self.0.path().join(name)).unwrap()
    }

    fn mode(&self, name: &str) -> u32 {
        self.0.path().join(name).metadata().unwrap().permissions().mode() & 0o777
    }

    fn names(&self) -> Vec<String> {
        let name = |entry: std::io::Result<std::fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
        let mut names: Vec<_> = self.0.path().read_dir().unwrap().map(name).collect();
        names.sort();
        names
    }

    /// A line of the shell. It heeds all signals, even if the tests were started with some ignored.
    fn command(&self, line: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_lagrange")).parent().unwrap();
        let mut command = Command::new("env");
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        command.current_dir(&self.0).args(["--default-signal", "sh", "-c", line]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", text(&output));
        text(&output)
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &str) {
        let (before, output) = (self.names(), self.command(line).output().unwrap());
        assert!(output.status.code() == Some(2) && text(&output).contains(words), "{line}: {}", text(&output));
        assert_eq!(self.names(), before, "{line}");
    }

    /// The line must end in an `exec`, so that signals reach the command.
    fn start(&self, line: &str) -> Job {
        Job(self.command(line).spawn().unwrap())
    }
}

struct Job(Child);

/// The deadline only keeps a broken build from hanging the tests.
#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let clock = Instant::now();
    while !holds() {
        assert!(clock.elapsed() < Duration::from_secs(30), "waited in vain");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Job {
    /// The fields of the main thread's `stat` or the whole process's, from the state on.
    fn status(&self, file: &str) -> Vec<String> {
        let status = read_to_string(format!("/proc/{}/{file}", self.0.id())).unwrap();
        status.rsplit(") ").next().unwrap().split(' ').map(String::from).collect()
    }

    /// Waits for a further 0.3 s of processor time, so that the machine's load does not matter.
    fn after_some_work(self) -> Job {
        let ticks = || self.status("stat")[11].parse::<u64>().unwrap();
        let before = ticks();
        wait_until(|| ticks() >= before + 30);
        self
    }

    fn once_blocked(self) -> Job {
        let (main_thread, mut times_asleep) = (format!("task/{}/stat", self.0.id()), 0);
        wait_until(|| {
            times_asleep = if self.status(&main_thread)[0] == "S" { times_asleep + 1 } else { 0 };
            times_asleep > 60
        });
        self
    }

    fn send(&self, signal: Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    /// Sends the first signal once, and the others over and over. Nothing is read until the command has ended.
    fn stop(mut self, first: Signal, repeated: &[Signal]) -> Output {
        self.send(first);
        wait_until(|| {
            repeated.iter().for_each(|&signal| self.send(signal));
            self.0.try_wait().unwrap().is_some()
        });
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        self.0.stdout.take().unwrap().read_to_end(&mut stdout).unwrap();
        self.0.stderr.take().unwrap().read_to_end(&mut stderr).unwrap();
        Output { status: self.0.wait().unwrap(), stdout, stderr }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[track_caller]
fn assert_interrupted(output: &Output) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && errors.contains("interrupted"), "{}: {errors}", output.status);
}

/// The rows of a CSV table, which must all be whole.
#[track_caller]
fn count_rows(table: &str) -> usize {
    let widths: Vec<usize> = table.lines().map(|line| line.split(',').count()).collect();
    assert!(table.ends_with('\n') && widths.iter().all(|&width| width == widths[0]));
    widths.len() - 1
}

#[test]
fn no_command_replaces_the_model_or_an_included_file() {
    for (writer, ending) in WRITERS {
        let (folder, name) = (Folder::new(), format!("m.{ending}"));
        folder.write(&name, SPRING);
        folder.write("outer.lag", &format!("include \"{name}\""));
        folder.run(&format!("mkdir sub; ln -s . here; ln -s {name} soft.{ending}; ln {name} hard.{ending}"));
        for stem in ["m", "./m", "sub/../m", "$PWD/m", "here/here/m", "soft", "hard"] {
            let line = format!("lagrange {writer} {stem}.{ending}");
            folder.refuses(&format!("{line} {name}"), "it is the model");
            folder.refuses(&format!("{line} - < {name}"), "it is the model on standard input");
            folder.refuses(&format!("{line} outer.lag"), "it is the included file");
            folder.refuses(&format!("{line} -e 'include \"{name}\"'"), "it is the included file");
        }
        assert_eq!(folder.read(&name), SPRING);
    }
}

#[test]
fn nothing_is_appended_to_the_model() {
    let folder = Folder::new();
    folder.write("outer.lag", "include \"m.lag\"");
    for line in ["derive m.lag", "eval outer.lag --json", "check hoop m.lag", "simulate - --out - < m.lag"] {
        folder.refuses(&format!("lagrange {line} >> m.lag"), "cannot write to standard output");
    }
    folder.refuses(&format!("{SHORT} --out /dev/fd/3 3>> m.lag"), "it is the model");
    assert_eq!(folder.read("m.lag"), SPRING);
}

#[test]
fn two_outputs_need_a_file_each() {
    let folder = Folder::new();
    folder.write("old.csv", "old");
    folder.run("mkdir sub; ln -s . here; ln -s new.csv soft.csv; ln old.csv hard.csv; mkfifo pipe");
    for (out, events) in [
        ("new.csv", "sub/../new.csv"),
        ("new.csv", "here/new.csv"),
        ("soft.csv", "new.csv"),
        ("old.csv", "hard.csv"),
        ("pipe", "./pipe"),
        ("-", "/dev/stdout"),
        ("/dev/fd/1", "/dev/stderr 2>&1"),
        ("old.csv", "- >> old.csv"),
        ("old.csv", "/dev/fd/3 3>> old.csv"),
    ] {
        folder.refuses(&format!("{SHORT} --out {out} --events {events}"), "a file each");
    }
    assert_eq!(folder.read("old.csv"), "old");
    assert!(folder.run(&format!("{SHORT} --out /dev/null --events /dev/null")).contains("steps"));
}

#[test]
fn the_header_of_c_is_an_output_like_any_other() {
    let (folder, model) = (Folder::new(), format!("# Generated by lagrange\n{SPRING}"));
    folder.write("m.h", &model);
    folder.run("ln -s same.c same.h; cp m.h fixed.h; chmod 444 fixed.h; ln -s /dev/stdout stream.c");
    for (name, words) in [("m", "the model"), ("same", "a file each"), ("fixed", "read-only"), ("stream", "two files")]
    {
        folder.refuses(&format!("lagrange codegen m.h --lang c --out {name}.c"), words);
    }
    assert_eq!([folder.read("m.h"), folder.read("fixed.h")], [&*model; 2]);
}

#[test]
fn a_read_only_file_is_refused() {
    for (writer, ending) in WRITERS {
        let folder = Folder::new();
        folder.run(&format!("printf old > x.{ending}; chmod 444 x.{ending}; ln -s x.{ending} link.{ending}"));
        folder.refuses(&format!("lagrange {writer} x.{ending} m.lag"), "read-only");
        folder.refuses(&format!("lagrange {writer} link.{ending} m.lag"), "read-only");
        assert_eq!(folder.read(&format!("x.{ending}")), "old");
    }
}

#[test]
fn a_name_that_cannot_be_written_is_refused() {
    let folder = Folder::new();
    folder.run("mkdir sub; touch old; ln -s loop loop; ln -s missing/x astray; mkfifo pipe.npy");
    for name in ["sub", "new/", "new/.", "old/x", "loop", "astray", "pipe.npy", "/dev/fd/3 3<&-", "/dev/fd/3 3< old"] {
        folder.refuses(&format!("{SHORT} --out fine.csv --events {name}"), "cannot write");
    }
}

#[test]
fn a_link_is_written_through_and_a_file_keeps_its_permissions() {
    let folder = Folder::new();
    folder.run("mkdir sub; ln -s sub/next.csv link.csv; ln -s ../target.csv sub/next.csv");
    folder.run(&format!("umask 027; {SHORT} --out link.csv; test -L link.csv && test -L sub/next.csv"));
    assert_eq!((count_rows(&folder.read("target.csv")), folder.mode("target.csv")), (3, 0o640));
    for mode in [0o600, 0o664, 0o755] {
        folder.run(&format!("echo old > target.csv; chmod {mode:o} target.csv; umask 027; {SHORT} --out link.csv"));
        assert_eq!((count_rows(&folder.read("target.csv")), folder.mode("target.csv")), (3, mode));
    }
    assert_eq!(folder.names(), ["link.csv", "m.lag", "sub", "target.csv"]);
}

#[test]
fn every_name_of_standard_output_appends_and_has_no_summary() {
    let folder = Folder::new();
    folder.run("ln -s /dev/stdout link");
    for command in [SHORT, "lagrange sweep m.lag --vary x=1:2:2", "lagrange codegen -e 'T = dot(x)^2' --lang python"] {
        let result = folder.run(&format!("{command} --out -"));
        for name in ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link", "log"] {
            folder.run(&format!("echo old > log; {command} --out {name} >> log"));
            assert_eq!(folder.read("log"), format!("old\n{result}"), "{command} to {name}");
            folder.run(&format!("(echo before; {command} --out {name}; echo after) > log"));
            assert_eq!(folder.read("log"), format!("before\n{result}after\n"), "{command} to {name}");
        }
        assert_eq!(folder.run(&format!("{command} --out /dev/stdout")), result);
        folder.refuses(&format!("{command} --out /dev/stdout --json"), "--json needs standard output");
    }
}

#[test]
fn other_descriptors_are_appended_to() {
    let folder = Folder::new();
    let table = folder.run(&format!("{SHORT} --out -"));
    for ending in ["/dev/stderr 2>> log", "/dev/fd/3 3>> log"] {
        assert!(folder.run(&format!("echo old > log; {SHORT} --out {ending}")).contains("steps"));
        assert_eq!(folder.read("log"), format!("old\n{table}"));
    }
}

#[test]
fn a_signal_keeps_the_rows_so_far_even_when_repeated() {
    for (signal, repeated) in SIGNALS.into_iter().flat_map(|signal| [(signal, &[][..]), (signal, &SIGNALS)]) {
        let folder = Folder::new();
        let job = folder.start(&format!("exec lagrange simulate m.lag {LONG} --every 9 --out x.csv --events e.json"));
        assert_interrupted(&job.after_some_work().stop(signal, repeated));
        let events: serde_json::Value = serde_json::from_str(&folder.read("e.json")).unwrap();
        assert!(count_rows(&folder.read("x.csv")) > 1 && events["rows"][0][0] == "zero");
        assert_eq!(folder.names(), ["e.json", "m.lag", "x.csv"]);
    }
}

#[test]
fn a_signal_stops_the_rows_inside_one_step() {
    let folder = Folder::new();
    let job = folder.start("exec lagrange simulate m.lag --until 9 --every 1e-9 --out x.npy");
    assert_interrupted(&job.after_some_work().stop(SIGTERM, &[]));
    let array = std::fs::read(folder.0.path().join("x.npy")).unwrap();
    let rows = (array.len() - 128) as f64 / 32.0;
    assert!(rows > 1.0 && String::from_utf8_lossy(&array[..128]).contains(&format!("({rows}, 4)")));
}

#[test]
fn a_signal_stops_a_sweep_of_many_runs() {
    let folder = Folder::new();
    let job = folder.start("exec lagrange sweep m.lag --vary x=1:2:1000000000 --threads 1 --out x.csv");
    assert_interrupted(&job.after_some_work().stop(SIGHUP, &SIGNALS));
    assert!(count_rows(&folder.read("x.csv")) > 0);
    assert_eq!(folder.names(), ["m.lag", "x.csv"]);
}

#[test]
fn a_signal_stops_a_sweep_of_very_long_runs_and_keeps_those_that_ended() {
    let folder = Folder::new();
    folder.write("m.lag", "T = dot(x)^2/2, V = x^2/2, params { last = 1 }, stop over: t = last");
    let grid = "--vary last=1:1e7:2 --vary x=1:2:32 --threads 1";
    let job = folder.start(&format!("exec lagrange sweep m.lag {grid} {LONG} --out x.csv --json"));
    let output = job.after_some_work().stop(SIGINT, &[]);
    assert_interrupted(&output);
    assert!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["error"].is_object());
    let table = folder.read("x.csv");
    assert_eq!((count_rows(&table), table.matches("stopped: over").count()), (32, 32));
    assert_eq!(folder.names(), ["m.lag", "x.csv"]);
}

#[test]
fn a_signal_stops_a_write_to_a_full_pipe_and_keeps_the_other_table() {
    for errors in ["", "2>&1"] {
        let folder = Folder::new();
        let line = format!("exec lagrange simulate m.lag {LONG} --every 0.1 --out - --events e.csv {errors}");
        let output = folder.start(&line).once_blocked().stop(SIGTERM, &[]);
        assert_eq!(output.status.code(), Some(1));
        assert!(!errors.is_empty() || output.stderr == b"error: interrupted\n");
        let table = String::from_utf8_lossy(&output.stdout).replace("error: interrupted\n", "");
        assert!(count_rows(&table) > 0 && count_rows(&folder.read("e.csv")) > 0);
        assert_eq!(folder.names(), ["e.csv", "m.lag"]);
    }
}

#[test]
fn a_signal_before_the_first_row_leaves_the_old_file() {
    let folder = Folder::new();
    folder.run("printf old > x.csv; mkfifo unread");
    let output = folder.start(&format!("exec {SHORT} --out x.csv --events unread")).once_blocked().stop(SIGINT, &[]);
    assert_eq!((output.status.signal(), &*folder.read("x.csv")), (Some(SIGINT as i32), "old"));
    assert_eq!(folder.names(), ["m.lag", "unread", "x.csv"]);
}

#[test]
fn a_signal_ends_a_command_without_rows_and_leaves_the_old_file() {
    let chain = "const N = 200, coords { q[1...N] }, T = sum(i in 1...N, dot(q[i])^2), initial { q[1] = 1 }, \
        V = 1e8*sum(i in 2...N, (q[i] - q[i - 1])^2), expect along motion: max(q[1], 9) = 9";
    let lines = [
        format!("plot m.lag {LONG} --out old"),
        format!("plot m.lag {LONG} --section zero --out old"),
        format!("animate m.lag {LONG} --out old"),
        format!("report m.lag {LONG} --out old"),
        format!("check {}", "chain.lag ".repeat(100)),
    ];
    for (line, signal) in lines.iter().zip(SIGNALS.into_iter().cycle()) {
        let folder = Folder::new();
        folder.write("old", "old");
        folder.write("chain.lag", chain);
        let output = folder.start(&format!("exec lagrange {line}")).after_some_work().stop(signal, &[]);
        assert_eq!((output.status.signal(), &*folder.read("old")), (Some(signal as i32), "old"), "{line}");
        assert_eq!(folder.names(), ["chain.lag", "m.lag", "old"]);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    for (ignored, heeded) in [(SIGINT, SIGTERM), (SIGTERM, SIGHUP), (SIGHUP, SIGINT)] {
        let folder = Folder::new();
        let line = format!("trap '' {}; exec lagrange simulate m.lag {LONG} --every 9 --out x.csv", ignored as i32);
        let job = folder.start(&line).after_some_work();
        job.send(ignored);
        assert_interrupted(&job.after_some_work().stop(heeded, &[]));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for line in [
        "simulate m.lag --until 9 --every 1e-9 --out -",
        "simulate m.lag --until 1e7 --events /dev/stdout",
        "sweep m.lag --vary x=1:2:1000000000 --out -",
        "plot m.lag --out -",
        "codegen -e 'T = dot(x)^2' --lang rust --out /dev/stdout",
        "derive m.lag",
        "examples",
    ] {
        let mut command = folder.command(&format!("ulimit -t 30; exec lagrange {line}"));
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command.stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*text(&output)), (Some(0), ""), "{line}");
    }
}

#[test]
fn a_closed_pipe_does_not_cut_the_other_table_short() {
    let folder = Folder::new();
    let line = "lagrange simulate m.lag --until 1000*pi --every 0.01 --out - --events e.csv | head -n 1";
    assert_eq!(folder.run(line), "t,x,x_dot,energy\n");
    assert_eq!(count_rows(&folder.read("e.csv")), 1000);
}

#[test]
fn any_task_of_the_slurm_array_can_be_run_again_alone() {
    let (folder, script) = (Folder::new(), read_to_string(root().join("examples/sweep.slurm")).unwrap());
    let tasks: u32 = script.lines().find_map(|line| line.strip_prefix("#SBATCH --array=1-")).unwrap().parse().unwrap();
    folder.write("small.slurm", &script.replace(":512", ":4"));
    std::os::unix::fs::symlink(root().join("examples"), folder.0.path().join("examples")).unwrap();
    let run_task = |task: u32, submitted: u32| {
        let slurm = format!("SLURM_CPUS_PER_TASK=1 SLURM_ARRAY_TASK_ID={task} SLURM_ARRAY_TASK_COUNT={submitted}");
        folder.run(&format!("{slurm} sh small.slurm"));
    };
    (1..=tasks).for_each(|task| run_task(task, tasks));
    let whole = folder.run("cat flip-*.csv");
    assert_eq!(count_rows(&whole), 16);
    for task in 1..=tasks {
        folder.run(&format!("rm flip-{task:04}.csv"));
        run_task(task, 1);
        assert_eq!(folder.run("cat flip-*.csv"), whole);
    }
}
