fn main() -> std::process::ExitCode {
    lagrange_cli::run(std::env::args_os().collect()).into()
}
