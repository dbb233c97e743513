//! Waits for signals in a thread. They are blocked in all threads and have no handler, so a repeated one does nothing.

use nix::sys::signal::{SigSet, Signal, raise};

/// If `react` returns, the signal takes its usual course.
pub fn on_first(react: impl FnOnce() + Send + 'static) {
    let ignored = ignored_mask().unwrap_or(0);
    let is_heeded = |signal: &Signal| ignored & (1 << (*signal as u32 - 1)) == 0;
    let signals: SigSet = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP].into_iter().filter(is_heeded).collect();
    let wait = move || {
        let Ok(signal) = signals.wait() else { return };
        react();
        signals.thread_unblock().and_then(|()| raise(signal)).ok();
        // The first process of a container survives that.
        std::process::exit(128 + signal as i32);
    };
    if signals.thread_block().is_ok() && std::thread::Builder::new().spawn(wait).is_err() {
        signals.thread_unblock().ok();
    }
}

/// Linux hands a blocked signal to `sigwait` even if it is ignored. macOS and the BSDs discard it, and need no mask.
fn ignored_mask() -> Option<u128> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}
