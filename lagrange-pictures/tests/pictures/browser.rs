//! Runs a page in Chromium, if that is there.

use std::io::Write;
use std::process::Command;

/// Under virtual time no frames are painted, so timers stand in for them. Errors are counted.
pub const PRELUDE: &str = "let errors = 0;
addEventListener('error', () => errors++, true);
console.error = () => errors++;
window.requestAnimationFrame = (callback) => setTimeout(() => callback(performance.now()), 16);
window.cancelAnimationFrame = clearTimeout;";

/// The title that the page has once its scripts are done. In CI, a missing Chromium is a failure.
pub fn title_of(page: &str, options: &[&str]) -> Option<String> {
    if !Command::new("chromium").arg("--version").output().is_ok_and(|output| output.status.success()) {
        assert!(std::env::var_os("LAGRANGE_ALL_TESTS").is_none(), "Chromium is missing");
        // Unlike `eprintln!`, this is not captured.
        std::io::stderr().write_all(b"left out: a test that needs Chromium\n").unwrap();
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("page.html"), page).unwrap();
    let command = [
        "chromium --headless --disable-gpu --no-first-run --user-data-dir=profile",
        "--disable-quic --disable-background-networking --disable-component-update --disable-sync",
        "--host-resolver-rules='MAP * ~NOTFOUND' $(test $(id -u) = 0 && echo --no-sandbox)",
        // Virtual time passes only in the page's own process.
        "--virtual-time-budget=9000 --disable-features=IsolateSandboxedIframes",
        &options.join(" "),
        "--dump-dom \"file://$PWD/page.html\"",
    ];
    let output = Command::new("sh").current_dir(folder.path()).args(["-c", &command.join(" ")]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let dom = String::from_utf8(output.stdout).unwrap();
    Some(dom.split("<title>").nth(1).unwrap().split('<').next().unwrap().into())
}
